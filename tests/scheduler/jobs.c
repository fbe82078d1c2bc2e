/* The callback threads, the loop and its timers. */
#include "rig.h"

#include "scheduler/graph/set.h"
#include "scheduler/loop/callbacks.h"
#include "scheduler/loop/loop.h"
#include "scheduler/loop/timer.h"

#include <errno.h>
#include <sys/select.h>

RIG_SUITE(jobs);

enum { JOBS = 1000 };

static struct bt_job jobs[JOBS];
static atomic_uint finished, out_of_turn;

static void take_turn(struct bt_job *job)
{
    out_of_turn += job != &jobs[finished];
    finished++;
}

Test(jobs, the_loop_runs_them_in_order)
{
    cr_assert_eq(bt_loop_start(), CL_SUCCESS);
    for (int i = 0; i < JOBS; i++) {
        jobs[i].run = take_turn;
        bt_loop_post(&jobs[i]);
    }
    AWAIT(finished == JOBS);
    cr_assert_eq(out_of_turn, 0);
}

#ifdef BATON_PRIVATE_EV
static atomic_int select_failures;

/* Takes the place of the C library's, for libev. */
int select(int nfds, fd_set *readfds, fd_set *writefds, fd_set *exceptfds, struct timeval *timeout)
{
    if (select_failures > 0) {
        errno = --select_failures % 2 ? ENOMEM : EINVAL;
        return -1;
    }
    struct timespec limit = {timeout->tv_sec, timeout->tv_usec * BT_MICROSECOND};
    return pselect(nfds, readfds, writefds, exceptfds, &limit, NULL);
}

Test(jobs, the_loop_outlasts_failures_of_select)
{
    select_failures = 4;
    cr_assert_eq(bt_loop_start(), CL_SUCCESS);
    jobs[0].run = take_turn;
    bt_loop_post(&jobs[0]);
    AWAIT(finished);
    cr_assert_eq(select_failures, 0);
}
#endif

static atomic_uint arrived;

static void wait_for_four_more(struct bt_job *job)
{
    (void)job;
    arrived++;
    AWAIT(arrived >= 5);
    finished++;
}

Test(jobs, a_callback_that_blocks_does_not_hold_up_the_next)
{
    cr_assert_eq(bt_callbacks_start(), CL_SUCCESS);
    for (unsigned round = 1; round <= 3; round++) {
        arrived = 0;
        for (int i = 0; i < 5; i++) {
            jobs[i].run = wait_for_four_more;
            bt_callbacks_post(&jobs[i]);
        }
        AWAIT(finished == 5 * round);
        cr_assert_eq(arrived, 5);
    }
}

Test(jobs, timers_fire_in_order_of_time_whatever_was_withdrawn)
{
    enum { TIMERS = 500, STRIDE = 211 };
    static struct bt_timer timers[TIMERS];
    struct bt_node *externals[TIMERS];
    struct bt_set set;
    bt_set_init(&set);

    uint64_t start = bt_deadline_in(300 * BT_MILLISECOND), ranks[TIMERS];
    for (int i = 0; i < TIMERS; i++) {
        ranks[i] = i * STRIDE % TIMERS;
        externals[i] = bt_external_new();
        bt_set_add(&set, externals[i], &ranks[i]);
        cr_assert_eq(bt_timer_arm(&timers[i], externals[i], start + ranks[i] * BT_MICROSECOND),
                     CL_SUCCESS);
    }
    for (int i = 0; i < TIMERS; i += 2) {
        cr_assert(bt_set_remove(&set, externals[i]));
        bt_node_release(externals[i]);
    }
    for (uint64_t rank = 1; rank < TIMERS; rank += 2) {
        struct bt_delivery delivery;
        cr_assert(bt_set_take(&set, BT_NEVER, &delivery));
        cr_assert_eq(*(uint64_t *)delivery.user_data, rank);
        bt_node_release(delivery.node);
    }
}
