#include "scheduler/sync.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Critical sections last tens of nanoseconds, unless their thread loses its processor. */
enum { LOCK_SPINS = 100, NAP = BT_MILLISECOND };

bool bt_futex_wait(atomic_uint *word, unsigned expected, uint64_t deadline)
{
    struct timespec until = bt_timespec(deadline);
    return syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                   deadline == BT_NEVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

void bt_futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

void bt_lock_slowly(struct bt_lock *lock)
{
    for (int spin = 0; spin < LOCK_SPINS; spin++) {
        bt_relax();
        if (BT_PEEK(&lock->word) == BT_UNLOCKED && bt_try_lock(lock))
            return;
    }
    while (atomic_exchange(&lock->word, BT_CONTENDED) != BT_UNLOCKED)
        bt_futex_wait(&lock->word, BT_CONTENDED, bt_deadline_in(NAP));
}
