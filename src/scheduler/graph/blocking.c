#include "scheduler/graph/blocking.h"

#include "os/cpu.h"

/* ---- Spinning ---- */

/* Spinning pays where waits are short and follow each other closely. A program that waits once a
 * frame would only burn its processor. */
enum {
    SHORT_SPIN = 2 * BT_MICROSECOND,
    LONG_SPIN = 60 * BT_MICROSECOND,
    CLOSE_SUCCESSION = 300 * BT_MICROSECOND,
    POLLS_PER_CLOCK_READING = 8,
};

static _Atomic uint64_t last_sleep_began;

static bool spin_until(bool (*is_over)(void *), void *subject, uint64_t until)
{
    do {
        for (int i = 0; i < POLLS_PER_CLOCK_READING; i++) {
            bt_relax();
            if (is_over(subject))
                return true;
        }
    } while (bt_now() < until);
    return false;
}

static bool has_free_cpu(struct bt_executor *executor)
{
    return executor && (!executor->ops->has_free_cpu || executor->ops->has_free_cpu(executor));
}

bool bt_spin_briefly(struct bt_executor *executor, bool (*is_over)(void *subject), void *subject)
{
    return has_free_cpu(executor) && spin_until(is_over, subject, bt_deadline_in(SHORT_SPIN));
}

static bool spin(const struct bt_waiting *waiting, void *subject, uint64_t deadline)
{
    uint64_t now = bt_now();
    bool is_frequent = now - BT_LOAD_RELAXED(&last_sleep_began) < CLOSE_SUCCESSION;
    return spin_until(waiting->is_over, subject,
                      BT_MIN(deadline, now + (is_frequent ? LONG_SPIN : SHORT_SPIN)));
}

cl_int bt_wait_until(const struct bt_waiting *waiting, void *subject, struct bt_executor *executor,
                     bool may_spin, uint64_t deadline)
{
    if (waiting->is_over(subject))
        return CL_SUCCESS;
    if (executor && executor->ops->watch && may_spin && deadline != 0)
        return executor->ops->watch(executor, waiting, subject, deadline)
                   ? CL_SUCCESS
                   : waiting->sleep(subject, deadline);
    if (executor)
        bt_executor_flush(executor);
    if (deadline == 0)
        return CL_TIMEOUT_EXT;
    if (may_spin && has_free_cpu(executor) && spin(waiting, subject, deadline))
        return CL_SUCCESS;
    BT_STORE_RELAXED(&last_sleep_began, bt_now());
    return waiting->sleep(subject, deadline);
}

/* ---- Latches ---- */

enum { CLOSED, SLEPT_ON, OPEN };

void bt_latch_open(struct bt_latch *latch)
{
    if (atomic_exchange(&latch->word, OPEN) == SLEPT_ON)
        bt_futex_wake(&latch->word);
}

bool bt_latch_is_open(const struct bt_latch *latch)
{
    return latch->word == OPEN;
}

cl_int bt_latch_sleep(struct bt_latch *latch, uint64_t deadline)
{
    atomic_compare_exchange_strong(&latch->word, &(unsigned){CLOSED}, SLEPT_ON);
    while (!bt_latch_is_open(latch))
        if (!bt_futex_wait(&latch->word, SLEPT_ON, deadline))
            return CL_TIMEOUT_EXT;
    return CL_SUCCESS;
}

static bool is_open(void *latch)
{
    return bt_latch_is_open(latch);
}

static cl_int sleep_on_latch(void *latch, uint64_t deadline)
{
    return bt_latch_sleep(latch, deadline);
}

void bt_run_or_wait(struct bt_latch *latch, struct bt_executor *executor, bool may_spin,
                    const struct bt_wait_target *target)
{
    static const struct bt_waiting waiting = {is_open, sleep_on_latch, .may_work = true};
    if (executor->ops->run_on_caller)
        executor->ops->run_on_caller(target);
    bt_wait_until(&waiting, latch, executor, may_spin, BT_NEVER);
}
