#include "scheduler/pool/watchdog.h"

#include "os/fork.h"
#include "os/thread.h"
#include "scheduler/pool/pool.h"

enum { PERIOD = 400 * BT_MICROSECOND, STUCK = 100 * BT_MICROSECOND };

enum { ABSENT, STARTING, IDLE, WATCHING };
static atomic_uint watchdog_state; /* a futex */

BT_IN_FORKED_CHILD(forget_watchdog)
{
    watchdog_state = ABSENT;
}

/* Returns whether any worker is still BATCHING. */
static bool check_workers(void)
{
    bool any_batching = false;
    uint64_t now = bt_now();
    for (unsigned i = 0; i < bt_pool.size; i++) {
        struct bt_worker *worker = &bt_pool.workers[i];
        if (worker->state != BT_BATCHING)
            continue;
        if (BT_LOAD_RELAXED(&worker->seen) + STUCK < now &&
            atomic_compare_exchange_strong(&worker->state, &(unsigned){BT_BATCHING}, BT_WORKING))
            bt_pool_wake_helpers(worker);
        else
            any_batching = true;
    }
    return any_batching;
}

static void watchdog_main(void *unused)
{
    (void)unused;
    for (;;) {
        /* Going idle comes before the check, which then sees whoever did not see that. */
        watchdog_state = IDLE;
        if (check_workers()) {
            watchdog_state = WATCHING;
            bt_futex_wait(&watchdog_state, WATCHING, bt_deadline_in(PERIOD));
        } else {
            bt_futex_wait(&watchdog_state, IDLE, BT_NEVER);
        }
    }
}

bool bt_watchdog_start(void)
{
    if (bt_pool.size == 1)
        return true; /* there is no help to call for */
    if (watchdog_state == ABSENT &&
        atomic_compare_exchange_strong(&watchdog_state, &(unsigned){ABSENT}, STARTING) &&
        !bt_thread_start("baton-watchdog", 0, watchdog_main, NULL))
        watchdog_state = ABSENT;
    return watchdog_state >= IDLE;
}

void bt_watchdog_alert(void)
{
    if (watchdog_state == IDLE &&
        atomic_compare_exchange_strong(&watchdog_state, &(unsigned){IDLE}, WATCHING))
        bt_futex_wake(&watchdog_state);
}
