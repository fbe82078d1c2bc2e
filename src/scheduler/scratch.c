#include "scheduler/scratch.h"

#include <sys/mman.h>

enum { STEP = 256 << 10, WORTH_KEEPING = 16 << 20 };

static void give_back(struct bt_scratch *scratch)
{
    if (scratch->memory)
        munmap(scratch->memory, scratch->size);
    *scratch = (struct bt_scratch){0};
}

void *bt_scratch_reserve(struct bt_scratch *scratch, size_t size)
{
    if (scratch->memory && size <= scratch->size)
        return scratch->memory;
    if (size > SIZE_MAX - STEP)
        return NULL;

    give_back(scratch);
    size = bt_round_up(BT_MAX(size, 1), STEP);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        *scratch = (struct bt_scratch){memory, size};
    return scratch->memory;
}

void bt_scratch_trim(struct bt_scratch *scratch)
{
    if (scratch->size > WORTH_KEEPING)
        give_back(scratch);
}
