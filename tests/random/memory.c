#include "random/memory.h"

#include "random/jobs.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD_BYTES = 1 << 20 };

static unsigned char *regions[BUFFER_COUNT];

static void *map(void *address, size_t size, int protection, int flags)
{
    void *start = mmap(address, size, protection, flags | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        err(2, "mmap");
    return start;
}

void *map_shared(size_t size)
{
    return map(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED);
}

static unsigned char *map_region(void)
{
    char *guard = map(NULL, MAX_BUFFER_BYTES + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE);
    return map(guard + GUARD_BYTES, MAX_BUFFER_BYTES, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_FIXED);
}

static size_t start_of(const struct placement *buffer)
{
    return buffer->ends_at_guard ? MAX_BUFFER_BYTES - buffer->size : 0;
}

void prepare_memory(const struct random_kernel *kernel, void *buffers[BUFFER_COUNT])
{
    uint64_t state = ~kernel->seed;
    for (int i = 0; i < BUFFER_COUNT; i++) {
        if (!regions[i])
            regions[i] = map_region();
        for (size_t at = 0; at < MAX_BUFFER_BYTES; at += sizeof state)
            memcpy(regions[i] + at, &(uint64_t){i == TOTALS ? 0 : next_random(&state)},
                   sizeof state);
        buffers[i] = regions[i] + start_of(&kernel->buffers[i]);
    }
    if (kernel->aliasing != SEPARATE)
        buffers[TWIN] = (char *)buffers[OUT] + kernel->twin_origin;
}

void take_snapshot(struct snapshot *snapshot)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        memcpy(snapshot->regions[i], regions[i], MAX_BUFFER_BYTES);
}

void compare_memory(const struct random_kernel *kernel, const struct snapshot *expected)
{
    for (int i = 0; i < BUFFER_COUNT; i++) {
        const unsigned char *got = regions[i], *wanted = expected->regions[i];
        if (memcmp(got, wanted, MAX_BUFFER_BYTES) == 0)
            continue;
        size_t at = 0;
        while (got[at] == wanted[at])
            at++;
        fail_job("byte %td of %s is 0x%02x, not 0x%02x",
                 (ptrdiff_t)(at - start_of(&kernel->buffers[i])), buffer_names[i], got[at],
                 wanted[at]);
    }
}
