/* Recycles the memory of one queue's commands, so that a stream of them calls no allocator and
 * shares no lock with other queues.
 *
 * The blocks, in use or not, hold the pool's owner. That keeps the queue alive for its events
 * without a count that changes with each command. Closing the pool breaks the cycle.
 */
#pragma once

#include "os/lock.h"
#include "util/list.h"

enum { BT_POOL_BINS = 32 };

/* Starts as {owner}. */
struct bt_event_pool {
    void *owner;
    atomic_uint block_count;

    _Alignas(BT_CACHE_LINE) struct bt_lock lock; /* guards the next two */
    bool closed;
    struct bt_chain *ready[BT_POOL_BINS];

    _Alignas(BT_CACHE_LINE) _Atomic(struct bt_chain *) returned[BT_POOL_BINS];
};

/* Returns uninitialised memory aligned to 16 bytes, or NULL. */
void *bt_event_pool_take(struct bt_event_pool *pool, size_t size);

/* Overwrites the block's first word. `size` is what was asked for. */
void bt_event_pool_give(struct bt_event_pool *pool, void *block, size_t size);

/* Frees the unused blocks, now and from now on. The caller holds the owner. */
void bt_event_pool_close(struct bt_event_pool *pool);
