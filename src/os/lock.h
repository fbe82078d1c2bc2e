/* A lock of one word that starts as {0} and needs no destruction. */
#pragma once

#include "os/futex.h"
#include "util/atomic.h"

enum { BT_UNLOCKED, BT_LOCKED, BT_CONTENDED };

struct bt_lock {
    atomic_uint word;
};

void bt_lock_slowly(struct bt_lock *lock);

static inline bool bt_try_lock(struct bt_lock *lock)
{
    unsigned expected = BT_UNLOCKED;
    return atomic_compare_exchange_strong(&lock->word, &expected, BT_LOCKED);
}

static inline void bt_lock(struct bt_lock *lock)
{
    if (!bt_try_lock(lock))
        bt_lock_slowly(lock);
}

/* Not an atomic exchange, which makes a tiny command 5 to 18% slower: without a fence, the
 * section's cache misses overlap with what follows. A sleeper that comes between the two steps is
 * missed, so sleepers only nap. tests/models/locking.pml checks that nothing else is. */
static inline void bt_unlock(struct bt_lock *lock)
{
    bool is_contended = atomic_load_explicit(&lock->word, memory_order_relaxed) == BT_CONTENDED;
    atomic_store_explicit(&lock->word, BT_UNLOCKED, memory_order_release);
    if (is_contended)
        bt_futex_wake(&lock->word);
}
