#include "scheduler/pool/scratch.h"

#include <sys/mman.h>

enum { STEP = 256 << 10, WORTH_KEEPING = 16 << 20 };

/* A vector access whose idle lanes reach into an absent page takes hundreds of cycles, each time.
 * So the pages around what is in use are made present. */
enum { MARGIN = 16 << 10, MAX_TOUCHED = 512 << 10 };

static void give_back(struct bt_scratch *scratch)
{
    if (scratch->memory)
        munmap(scratch->memory, scratch->size);
    *scratch = (struct bt_scratch){0};
}

static bool grow(struct bt_scratch *scratch, size_t size)
{
    give_back(scratch);
    size = bt_round_up(size, STEP);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        *scratch = (struct bt_scratch){.memory = memory, .size = size};
    return scratch->memory;
}

void *bt_scratch_reserve(struct bt_scratch *scratch, size_t size)
{
    if (size > SIZE_MAX - 2 * STEP)
        return NULL;
    size += 2 * MARGIN;
    if (size > scratch->size && !grow(scratch, size))
        return NULL;
    for (; scratch->touched < BT_MIN(size, MAX_TOUCHED); scratch->touched += BT_PAGE)
        scratch->memory[scratch->touched] = 0;
    return scratch->memory + MARGIN;
}

void bt_scratch_trim(struct bt_scratch *scratch)
{
    if (scratch->size > WORTH_KEEPING)
        give_back(scratch);
}
