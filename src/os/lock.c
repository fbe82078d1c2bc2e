#include "os/lock.h"

#include "os/cpu.h"

/* Critical sections last tens of nanoseconds, unless their thread loses its processor. */
enum { LOCK_SPINS = 100, NAP = BT_MILLISECOND };

void bt_lock_slowly(struct bt_lock *lock)
{
    for (int spin = 0; spin < LOCK_SPINS; spin++) {
        bt_relax();
        if (BT_LOAD_RELAXED(&lock->word) == BT_UNLOCKED && bt_try_lock(lock))
            return;
    }
    while (atomic_exchange(&lock->word, BT_CONTENDED) != BT_UNLOCKED)
        bt_futex_wait(&lock->word, BT_CONTENDED, bt_deadline_in(NAP));
}
