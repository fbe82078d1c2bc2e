#include "rig.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

PEER_SUITE(sources);

static cl_event make_fd_event(int fd, cl_fd_flags_ext flags)
{
    return KEEP(CL_MAKE(clCreateFdEvent, cl.context, fd, flags));
}

Test(sources, timers_fire_in_order_and_never_early_while_others_are_cancelled)
{
    enum { COUNT = 600 };
    cl_event timers[COUNT], endless[COUNT];
    uint64_t times[COUNT], seed = 1, start = clock_now() + 50 * MS;
    for (int i = 0; i < COUNT; i++) {
        times[i] = start + next_random(&seed) % (30 * MS);
        timers[i] = KEEP(CL_MAKE(clCreateTimerEvent, cl.context, CL_TIMER_ABSOLUTE_EXT, times[i]));
        endless[i] = make_timer(i % 2 ? CL_WAIT_FOREVER_EXT : 6 * LONG + next_random(&seed) % LONG);
        if (i % 3 == 2)
            CL_OK(clCancelEvent(endless[i / 2]));
    }
    for (int i = 0; i < COUNT; i++) {
        cr_assert_eq(end_of(timers[i]), CL_COMPLETE);
        cr_assert_geq(clock_now(), times[i]);
        if (i > 0 && times[i - 1] < times[i])
            cr_assert_eq(status_of(timers[i - 1]), CL_COMPLETE);
        CL_OK(clCancelEvent(endless[i]));
        cr_assert_eq(status_of(endless[i]), CL_CANCELLED_EXT);
    }
}

Test(sources, a_released_timer_still_opens_the_way_for_a_command)
{
    cr_assert_eq(status_of(make_timer(0)), CL_COMPLETE);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateTimerEvent, cl.context, 2, 0);

    uint64_t start = clock_now();
    cl_event timer = CL_MAKE(clCreateTimerEvent, cl.context, 0, 120 * MS); /* outlasts a sweep */
    cl_event command = enqueue_behind(timer);
    CL_OK(clReleaseEvent(timer));
    cr_assert_eq(end_of(command), CL_COMPLETE);
    cr_assert_geq(clock_now() - start, 120 * MS);
}

Test(sources, fd_events_follow_poll_and_leave_no_duplicate)
{
    int ends[2];
    char byte;
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateFdEvent, cl.context, ends[0], 0);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateFdEvent, cl.context, -1, CL_FD_READABLE_EXT);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateFdEvent, cl.context, 999, CL_FD_READABLE_EXT);
    cr_assert_eq(status_of(make_fd_event(ends[0], CL_FD_WRITABLE_EXT)), CL_COMPLETE);

    cl_event data = make_fd_event(ends[0], CL_FD_READABLE_EXT);
    CL_FAILS(clWaitForAnyEvent(1, &data, 5 * MS, NULL), CL_TIMEOUT_EXT);
    cr_assert_eq(write(ends[1], "x", 1), 1);
    cr_assert_eq(end_of(data), CL_COMPLETE);
    cr_assert_eq(read(ends[0], &byte, 1), 1);

    cl_event keeps_open = make_fd_event(ends[0], CL_FD_READABLE_EXT);
    cl_event hang_up = make_fd_event(ends[1], CL_FD_READABLE_EXT);
    close(ends[0]);
    CL_FAILS(clWaitForAnyEvent(1, &hang_up, 5 * MS, NULL), CL_TIMEOUT_EXT);
    CL_OK(clCancelEvent(keeps_open));
    cr_assert_eq(status_of(keeps_open), CL_CANCELLED_EXT);
    cr_assert_eq(read(ends[1], &byte, 1), 0);
    cr_assert_eq(end_of(hang_up), CL_COMPLETE);
}

static void CL_CALLBACK note_mask(cl_event event BT_UNUSED, cl_int status BT_UNUSED, void *result)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    *(atomic_int *)result = sigismember(&mask, SIGINT) ? 1 : -1;
}

Test(sources, the_thread_that_fires_them_takes_no_signals)
{
    static atomic_int is_blocked;
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cl_event event = make_fd_event(ends[0], CL_FD_READABLE_EXT);
    CL_OK(clSetEventCallback(event, CL_COMPLETE, note_mask, &is_blocked));
    close(ends[1]);
    EVENTUALLY(is_blocked);
    if (!getenv("BATON_TEST_PEER")) /* PoCL calls back on the thread that sets the event */
        cr_assert_eq(is_blocked, 1);
}
