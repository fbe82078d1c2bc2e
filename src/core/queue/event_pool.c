#include "core/queue/event_pool.h"

#include "core/object.h"
#include "os/cpu.h"

#include <stdlib.h>

/* With malloc's word of overhead, each size is a multiple of its alignment. */
enum { SMALLEST = 328, STEP = 32 };

/* A queue with more blocks than this frees them as they come back. */
#ifdef __SANITIZE_ADDRESS__
enum { MAX_BLOCKS = 0 }; /* recycling would hide a use after free */
#else
enum { MAX_BLOCKS = 4096 };
#endif

/* Stands at the head of each list of a closed pool. */
static struct bt_chain closed_mark;

static size_t bin_of(size_t size)
{
    return size <= SMALLEST ? 0 : bt_divide_up(size - SMALLEST, STEP);
}

/* Never waits for the lock: malloc() will do. */
static struct bt_chain *recycle(struct bt_event_pool *pool, size_t bin)
{
    if (!bt_try_lock(&pool->lock))
        return NULL;
    struct bt_chain *block = pool->ready[bin];
    if (!block && !pool->closed && BT_LOAD_RELAXED(&pool->returned[bin]))
        block = atomic_exchange(&pool->returned[bin], NULL);
    if (block && (pool->ready[bin] = block->next))
        bt_prefetch(block->next, SMALLEST + bin * STEP);
    bt_unlock(&pool->lock);
    return block;
}

void *bt_event_pool_take(struct bt_event_pool *pool, size_t size)
{
    size_t bin = bin_of(size);
    void *block = bin < BT_POOL_BINS ? recycle(pool, bin) : NULL;
    if (block)
        return block;
    block = malloc(bin < BT_POOL_BINS ? SMALLEST + bin * STEP : size);
    if (block && pool->block_count++ == 0)
        bt_retain_internal(pool->owner);
    return block;
}

static void free_block(struct bt_event_pool *pool, void *block)
{
    free(block);
    if (--pool->block_count == 0)
        bt_release_internal(pool->owner);
}

static bool keep(_Atomic(struct bt_chain *) *list, struct bt_chain *block)
{
    for (struct bt_chain *head = BT_LOAD_RELAXED(list); head != &closed_mark;) {
        block->next = head;
        if (atomic_compare_exchange_weak(list, &head, block))
            return true;
    }
    return false;
}

void bt_event_pool_give(struct bt_event_pool *pool, void *block, size_t size)
{
    size_t bin = bin_of(size);
    if (bin >= BT_POOL_BINS || BT_LOAD_RELAXED(&pool->block_count) > MAX_BLOCKS ||
        !keep(&pool->returned[bin], block))
        free_block(pool, block);
}

static void free_list(struct bt_event_pool *pool, struct bt_chain *block)
{
    for (struct bt_chain *next; block && block != &closed_mark; block = next) {
        next = block->next;
        free_block(pool, block);
    }
}

void bt_event_pool_close(struct bt_event_pool *pool)
{
    /* Only an enqueue on a released queue, or one that a fork cut short, can have the lock. */
    if (!bt_try_lock(&pool->lock))
        return;
    pool->closed = true;
    for (size_t bin = 0; bin < BT_POOL_BINS; bin++) {
        free_list(pool, pool->ready[bin]);
        pool->ready[bin] = NULL;
        free_list(pool, atomic_exchange(&pool->returned[bin], &closed_mark));
    }
    bt_unlock(&pool->lock);
}
