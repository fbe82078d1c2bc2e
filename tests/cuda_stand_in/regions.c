#include "regions.h"

#include "controls.h"

#include <pthread.h>
#include <sys/mman.h>

enum { MAPPED_SIZE = 256 << 10, JUNK_SIZE = 1 << 20 };

_Atomic uint64_t regions_version;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry {
    struct region region;
    void *backing; /* for leak checkers, which do not know a device address as a pointer */
} *entries;        /* by address */
static size_t count, capacity;

static size_t first_ending_after(uint64_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (entries[middle].region.start + entries[middle].region.size > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void account(struct region region, int sign)
{
    if (region.kind == DEVICE)
        cuda_stand_in_controls.device_bytes += sign * region.size;
    else if (region.kind == REGISTERED)
        cuda_stand_in_controls.registered_bytes += sign * region.size;
    else if (region.kind == MANAGED)
        cuda_stand_in_controls.managed_allocations += sign;
}

bool region_add(struct region region)
{
    pthread_mutex_lock(&lock);
    size_t i = first_ending_after(region.start);
    bool is_free = i == count || entries[i].region.start >= region.start + region.size;
    if (is_free) {
        if (count == capacity) {
            capacity = 2 * capacity + 64;
            entries = must(realloc(entries, capacity * sizeof *entries));
        }
        memmove(entries + i + 1, entries + i, (count++ - i) * sizeof *entries);
        entries[i] = (struct entry){region, backing_of(region.start)};
        account(region, 1);
    }
    pthread_mutex_unlock(&lock);
    return is_free;
}

uint64_t region_allocate(enum region_kind kind, size_t size, size_t alignment)
{
    void *bytes = NULL;
    if (size >= MAPPED_SIZE) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        if ((bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0)) == MAP_FAILED)
            return 0;
    } else if (posix_memalign(&bytes, BT_MAX(alignment, 256), size)) {
        return 0;
    }
    size_t junk = BT_MIN(size, JUNK_SIZE); /* at each end */
    memset(bytes, JUNK, junk);
    memset((char *)bytes + size - junk, JUNK, junk);

    uint64_t start = (uintptr_t)bytes | (kind == DEVICE || kind == VARIABLE ? DEVICE_BIT : 0);
    if (!region_add((struct region){start, size, kind})) {
        fputs("stand-in: host memory was freed while it was registered\n", stderr);
        abort();
    }
    return start;
}

void region_remove(uint64_t start)
{
    pthread_mutex_lock(&lock);
    size_t i = first_ending_after(start);
    if (i == count || entries[i].region.start != start) {
        fputs("stand-in: memory was freed twice\n", stderr);
        abort();
    }
    struct region region = entries[i].region;
    memmove(entries + i, entries + i + 1, (--count - i) * sizeof *entries);
    regions_version++;
    account(region, -1);
    pthread_mutex_unlock(&lock);

    if (region.kind == REGISTERED)
        return;
    if (region.size >= MAPPED_SIZE)
        munmap(backing_of(start), region.size);
    else
        free(backing_of(start));
}

bool region_find(uint64_t address, struct region *found)
{
    pthread_mutex_lock(&lock);
    size_t i = first_ending_after(address);
    bool exists = i < count && entries[i].region.start <= address;
    if (exists)
        *found = entries[i].region;
    pthread_mutex_unlock(&lock);
    return exists;
}
