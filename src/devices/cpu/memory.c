#include "devices/cpu/memory.h"

#include "abi/kernel.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    STAGGERED_SIZE = 32 << 10, /* below this, the padding would be out of proportion */
    SPARE_COUNT = 4,
    LARGEST_SPARE = (32 << 20) + BT_PAGE_SIZE,
};

/* Kernels walk several buffers in step. If all began at the same place in a page, they would
 * compete for the same cache sets, and loads from one would seem to depend on stores to another.
 * An odd step visits every aligned place, and this one keeps consecutive buffers far apart. */
static size_t next_stagger(void)
{
    static atomic_uint turn;
    unsigned step = 9 * BT_MAX_ALIGNMENT;
    return atomic_fetch_add_explicit(&turn, step, memory_order_relaxed) % BT_PAGE_SIZE;
}

/* `size` is a multiple of BT_PAGE_SIZE. A tail that does not fill a huge page gets small ones. */
static void *map_huge_pages(size_t size)
{
    char *mapped =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;

    size_t head = -(uintptr_t)mapped % HUGE_PAGE;
    if (head)
        munmap(mapped, head);
    munmap(mapped + head + size, HUGE_PAGE - head);
    madvise(mapped + head, size, MADV_HUGEPAGE);
    return mapped + head;
}

/* Programs make and drop temporaries of one size over and over, and having the kernel clear fresh
 * pages can take longer than the work done in them. So the last few blocks are kept. Each starts
 * with its size, and belongs to whoever takes it out of its slot. */
static _Atomic(size_t *) spares[SPARE_COUNT];

static void unmap_spare(size_t *block)
{
    if (block)
        munmap(block, *block);
}

static void *take_spare(size_t size)
{
    for (size_t i = 0; i < SPARE_COUNT; i++) {
        size_t *block = atomic_exchange(&spares[i], NULL);
        if (block && *block == size)
            return block;
        if (block)
            unmap_spare(atomic_exchange(&spares[i], block));
    }
    return NULL;
}

/* Pushes the others along, up to an empty slot or off the end. */
static void keep_spare(size_t *block, size_t size)
{
    *block = size;
    for (size_t i = 0; i < SPARE_COUNT && block; i++)
        block = atomic_exchange(&spares[i], block);
    unmap_spare(block);
}

void bt_cpu_trim(BT_UNUSED const struct bt_device *device)
{
    for (size_t i = 0; i < SPARE_COUNT; i++)
        unmap_spare(atomic_exchange(&spares[i], NULL));
}

bool bt_cpu_allocate(BT_UNUSED const struct bt_device *device, struct bt_storage *storage,
                     size_t size, size_t alignment)
{
    size_t stagger = 0, padding = BT_MAX_ALIGNMENT;
    alignment = BT_MAX(alignment, BT_MAX_ALIGNMENT);
    if (size >= STAGGERED_SIZE) {
        stagger = next_stagger() / alignment * alignment;
        padding = BT_PAGE_SIZE; /* for any stagger, so that equal sizes give equal blocks */
        alignment = BT_MAX(alignment, BT_PAGE_SIZE);
    }

    size_t block_size = bt_round_up(size + padding, alignment);
    char *block;
    if (block_size < HUGE_PAGE)
        block = aligned_alloc(alignment, block_size);
    else if (!(block = take_spare(block_size)))
        block = map_huge_pages(block_size);

    if (block)
        *storage = (struct bt_storage){block + stagger, block, block_size, NULL};
    return block;
}

void bt_cpu_free(BT_UNUSED const struct bt_device *device, struct bt_storage *storage)
{
    if (storage->block_size < HUGE_PAGE)
        free(storage->block);
    else if (storage->block_size <= LARGEST_SPARE)
        keep_spare(storage->block, storage->block_size);
    else
        munmap(storage->block, storage->block_size);
}
