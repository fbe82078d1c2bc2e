/* Futexes, and a lock of one word that starts as {0} and needs no destruction. */
#pragma once

#include "scheduler/clock.h"

#include <stdatomic.h>

/* Sleeps if *word is `expected`, and may return for no reason. False once the deadline is past. */
bool bt_futex_wait(atomic_uint *word, unsigned expected, uint64_t deadline);

/* Wakes one sleeper. The word need not exist any more. */
void bt_futex_wake(atomic_uint *word);

/* One turn of a spinning loop. */
static inline void bt_relax(void)
{
    __builtin_ia32_pause();
}

/* Starts fetching memory that is about to be written, and that another core may have. Misses then
 * overlap, where atomic operations would take them one by one. The memory need not exist. */
static inline void bt_prefetch(const void *start, size_t size)
{
    uintptr_t line = (uintptr_t)start / BT_CACHE_LINE * BT_CACHE_LINE;
    for (; line < (uintptr_t)start + size; line += BT_CACHE_LINE)
        __asm__ volatile("prefetchw (%0)" : : "r"(line));
}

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

/* Without a fence, so that the section's cache misses overlap with what follows. A thread that
 * loses its processor between the two steps may miss a new sleeper, so sleepers only nap. */
static inline void bt_unlock(struct bt_lock *lock)
{
    bool is_contended = atomic_load_explicit(&lock->word, memory_order_relaxed) == BT_CONTENDED;
    atomic_store_explicit(&lock->word, BT_UNLOCKED, memory_order_release);
    if (is_contended)
        bt_futex_wake(&lock->word);
}

/* For hints and for fields that something else orders: accesses that cost no fence. */
#define BT_PEEK(atomic) atomic_load_explicit(atomic, memory_order_relaxed)
#define BT_POKE(atomic, value) atomic_store_explicit(atomic, value, memory_order_relaxed)
