#include "scheduler/pool/watchdog.h"

#include "os/fork.h"
#include "os/thread.h"
#include "scheduler/pool/pool.h"

enum { ROUND = 400 * BT_MICROSECOND, STUCK = 100 * BT_MICROSECOND };

enum { ABSENT, STARTING, OFF_DUTY, ON_DUTY };
static atomic_uint duty; /* a futex */

BT_IN_FORKED_CHILD(forget_sentry)
{
    duty = ABSENT;
}

/* Returns whether any worker is still BRISK. */
static bool make_round(void)
{
    bool any_brisk = false;
    uint64_t now = bt_now();
    for (unsigned i = 0; i < bt_crew.size; i++) {
        struct bt_worker *worker = &bt_crew.workers[i];
        if (worker->state != BT_BRISK)
            continue;
        if (BT_PEEK(&worker->seen) + STUCK < now &&
            atomic_compare_exchange_strong(&worker->state, &(unsigned){BT_BRISK}, BT_WORKING))
            bt_crew_recruit(worker);
        else
            any_brisk = true;
    }
    return any_brisk;
}

static void sentry_main(void *unused)
{
    (void)unused;
    for (;;) {
        /* Going off duty comes before the round, which then sees whoever did not see that. */
        duty = OFF_DUTY;
        if (make_round()) {
            duty = ON_DUTY;
            bt_futex_wait(&duty, ON_DUTY, bt_deadline_in(ROUND));
        } else {
            bt_futex_wait(&duty, OFF_DUTY, BT_NEVER);
        }
    }
}

bool bt_sentry_start(void)
{
    if (bt_crew.size == 1)
        return true; /* there is no help to call for */
    if (duty == ABSENT && atomic_compare_exchange_strong(&duty, &(unsigned){ABSENT}, STARTING) &&
        !bt_thread_start("baton-sentry", 0, sentry_main, NULL))
        duty = ABSENT;
    return duty >= OFF_DUTY;
}

void bt_sentry_alert(void)
{
    if (duty == OFF_DUTY && atomic_compare_exchange_strong(&duty, &(unsigned){OFF_DUTY}, ON_DUTY))
        bt_futex_wake(&duty);
}
