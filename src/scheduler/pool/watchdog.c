#include "scheduler/pool/watchdog.h"

#include "os/fork.h"
#include "os/thread.h"
#include "scheduler/pool/threads.h"

enum { PERIOD = 400 * BT_MICROSECOND, STUCK = 100 * BT_MICROSECOND };

enum { ABSENT, STARTING, IDLE, TIMING_TURNS, WATCHING };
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

static bool has_waiting_task(const struct bt_worker_group *group)
{
    for (unsigned i = 0; i < group->size; i++)
        if (bt_run_queue_waiting(&group->run_queues[i]) != BT_NO_PRIORITY)
            return true;
    return false;
}

/* Returns whether any task waits for a WORKING worker. */
static bool end_turns(void)
{
    bool any_waits = false;
    uint64_t now = bt_now();
    const struct bt_worker_group *checked = NULL;
    bool waits = false;
    for (struct bt_worker *worker = bt_pool.workers; worker < bt_pool.workers + bt_pool.size;
         worker++) {
        for (const struct bt_run_queue *run_queue = worker->run_queues;
             run_queue && worker->state == BT_WORKING; run_queue = run_queue->next) {
            if (run_queue->group != checked)
                waits = has_waiting_task(checked = run_queue->group);
            any_waits |= waits;
            if (waits && BT_LOAD_RELAXED(&worker->seen) + BT_LONG_TURN < now)
                bt_raise_poll(worker, BT_POLL_RAISED);
        }
    }
    return any_waits;
}

static void watchdog_main(void *unused)
{
    (void)unused;
    for (;;) {
        /* Going idle comes before the check, which then sees whoever did not see that. */
        watchdog_state = IDLE;
        bool any_batching = check_workers(), any_waits = end_turns();
        if (any_batching || any_waits) {
            unsigned state = watchdog_state = any_batching ? WATCHING : TIMING_TURNS;
            bt_futex_wait(&watchdog_state, state,
                          bt_deadline_in(any_batching ? PERIOD : BT_LONG_TURN));
        } else {
            bt_futex_wait(&watchdog_state, IDLE, BT_NEVER);
        }
    }
}

bool bt_watchdog_start(void)
{
    if (watchdog_state == ABSENT &&
        atomic_compare_exchange_strong(&watchdog_state, &(unsigned){ABSENT}, STARTING) &&
        !bt_thread_start("baton-watchdog", 0, watchdog_main, NULL))
        watchdog_state = ABSENT;
    return watchdog_state >= IDLE;
}

static void wake_unless(unsigned enough)
{
    unsigned state = watchdog_state;
    if (state >= IDLE && state < enough &&
        atomic_compare_exchange_strong(&watchdog_state, &state, WATCHING))
        bt_futex_wake(&watchdog_state);
}

void bt_watchdog_alert(void)
{
    wake_unless(WATCHING);
}

void bt_watchdog_expect_turns(void)
{
    if (bt_watchdog_start())
        wake_unless(TIMING_TURNS);
}
