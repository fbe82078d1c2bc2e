/* One thread runs the jobs. While others wait their turn, a second stands by, and takes over if the
 * job in hand is slow; then a third stands by, and so on. */
#include "scheduler/loop/callbacks.h"

#include "os/fork.h"
#include "os/lock.h"
#include "os/thread.h"

enum { SLOW = 2 * BT_MILLISECOND, MAX_THREADS = 32, MAX_IDLE_THREADS = 2 };

static struct callers {
    struct bt_lock lock; /* guards everything below */
    struct bt_fifo jobs;
    unsigned threads, running;
    bool standing_by;      /* a thread is in a timed sleep, after which it looks at `jobs` */
    uint64_t latest_start; /* of any job */
    atomic_uint bell;      /* a futex that changes to wake an idle thread */
} callers;

BT_IN_FORKED_CHILD(forget_callers)
{
    callers = (struct callers){0};
}

static void caller_main(void *unused);

static void add_thread(void)
{
    if (callers.threads < MAX_THREADS && bt_thread_start("baton-callback", 0, caller_main, NULL))
        callers.threads++;
}

/* Sees to it that some thread outside a job knows of the waiting ones. Returns whether to ring. */
static bool notify_idle_thread(void)
{
    if (callers.threads == callers.running) {
        add_thread();
        return false;
    }
    if (callers.running && callers.standing_by)
        return false;
    callers.bell++;
    return true;
}

static void unlock_and_ring(bool ring)
{
    bt_unlock(&callers.lock);
    if (ring)
        bt_futex_wake(&callers.bell);
}

static void sleep_unlocked(uint64_t deadline)
{
    unsigned bell = callers.bell;
    bt_unlock(&callers.lock);
    bt_futex_wait(&callers.bell, bell, deadline);
    bt_lock(&callers.lock);
}

static void run_unlocked(struct bt_job *job)
{
    callers.running++;
    callers.latest_start = bt_now();
    unlock_and_ring(callers.jobs.last && notify_idle_thread());
    job->run(job);
    bt_lock(&callers.lock);
    callers.running--;
}

static void caller_main(void *unused)
{
    (void)unused;
    bool just_ran = false;
    bt_lock(&callers.lock);
    for (;;) {
        uint64_t take_over_at = callers.latest_start + SLOW;
        just_ran = callers.jobs.last && (just_ran || !callers.running || bt_now() >= take_over_at);
        if (just_ran) {
            run_unlocked(bt_job_pop(&callers.jobs));
        } else if (callers.jobs.last && !callers.standing_by) {
            callers.standing_by = true;
            sleep_unlocked(take_over_at);
            callers.standing_by = false;
        } else if (callers.threads - callers.running <= MAX_IDLE_THREADS) {
            sleep_unlocked(BT_NEVER);
        } else {
            break;
        }
    }
    callers.threads--;
    bt_unlock(&callers.lock);
}

cl_int bt_callbacks_start(void)
{
    bt_lock(&callers.lock);
    if (!callers.threads)
        add_thread();
    bool started = callers.threads > 0;
    bt_unlock(&callers.lock);
    return started ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

void bt_callbacks_post(struct bt_job *job)
{
    bt_lock(&callers.lock);
    /* Whoever takes a job that was already waiting passes the word on. */
    bool first = !callers.jobs.last || !callers.threads;
    bt_fifo_push(&callers.jobs, &job->chain);
    unlock_and_ring(first && notify_idle_thread());
}
