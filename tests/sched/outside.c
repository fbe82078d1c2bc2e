/* Timers and file descriptors as events. */
#include "rig.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

SCHED_SUITE(outside);

static cl_event watch(int fd, cl_fd_flags_ext flags)
{
    return KEEP(CL_MAKE(clCreateFdEvent, cl.context, fd, flags));
}

/* Returns an event for the reading end, and leaves only the writing end open. */
static cl_event watch_new_pipe(int *writer)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cl_event event = watch(ends[0], CL_FD_READABLE_EXT);
    close(ends[0]);
    *writer = ends[1];
    return event;
}

static bool has_no_reader(int writer)
{
    struct pollfd probe = {writer, POLLOUT, 0};
    return poll(&probe, 1, 0) == 1 && probe.revents & POLLERR;
}

Test(outside, both_are_submitted_have_no_queue_and_cannot_be_set_but_can_be_cancelled)
{
    int writer;
    cl_event events[] = {make_timer(HOUR), watch_new_pipe(&writer)};
    const cl_command_type types[] = {CL_COMMAND_TIMER_EXT, CL_COMMAND_FD_EXT};
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(CL_INFO(cl_command_type, clGetEventInfo, events[i], CL_EVENT_COMMAND_TYPE),
                     types[i]);
        cr_assert_null(
            CL_INFO(cl_command_queue, clGetEventInfo, events[i], CL_EVENT_COMMAND_QUEUE));
        cr_assert_eq(CL_INFO(cl_context, clGetEventInfo, events[i], CL_EVENT_CONTEXT), cl.context);
        CL_FAILS(clSetUserEventStatus(events[i], CL_COMPLETE), CL_INVALID_EVENT);
        ASSERT_STATUS(events[i], CL_SUBMITTED);
        CL_OK(clCancelEvent(events[i]));
        ASSERT_STATUS(events[i], CL_CANCELLED_EXT);
    }
    cr_assert(has_no_reader(writer));
}

Test(outside, both_serve_wherever_an_event_does)
{
    static struct calls calls;
    int writer;
    cl_event readable = watch_new_pipe(&writer), timer = make_timer(5 * MILLISECOND);
    cl_event command = enqueue_count(cl.queue, EVENTS(readable, timer)), target = make_user_event();
    cl_event_set_ext set = make_set();
    CL_OK(clAddToEventSet(set, readable, NULL));
    CL_OK(clCancelEventsOn(EVENTS(target), readable));
    record_calls(readable, CL_COMPLETE, &calls);
    record_calls(timer, CL_COMPLETE, &calls);
    CL_OK(clWaitForEvents(EVENTS(timer)));
    cr_assert(stays_pending(command));

    cr_assert_eq(write(writer, "x", 1), 1);
    cl_event_completion_ext completion;
    CL_OK(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 1, &completion, &(cl_uint){0}));
    cr_assert_eq(KEEP(completion.event), readable);
    ASSERT_ENDS(command, CL_COMPLETE);
    ASSERT_ENDS(target, CL_CANCELLED_EXT);
    AWAIT(calls.count == 2);
}

Test(outside, a_timer_is_never_early)
{
    for (uint64_t delay = 1; delay < 10 * MILLISECOND; delay *= 3) {
        uint64_t due = now() + delay;
        ASSERT_ENDS(make_timer(delay), CL_COMPLETE);
        cr_assert_geq(now(), due);
        due = now() + delay;
        ASSERT_ENDS(KEEP(CL_MAKE(clCreateTimerEvent, cl.context, CL_TIMER_ABSOLUTE_EXT, due)),
                    CL_COMPLETE);
        cr_assert_geq(now(), due);
    }
}

/* A busy machine delays any one of them, but rounding would delay all. */
Test(outside, a_timer_is_not_rounded_to_milliseconds)
{
    uint64_t shortest = HOUR;
    for (int i = 0; i < 2000 && shortest >= MILLISECOND; i++) {
        uint64_t start = now();
        ASSERT_ENDS(make_timer(MILLISECOND / 10), CL_COMPLETE);
        shortest = now() - start;
    }
    cr_assert_lt(shortest, MILLISECOND);
}

Test(outside, a_time_in_the_past_is_now_and_a_huge_one_is_never)
{
    ASSERT_ENDS(KEEP(CL_MAKE(clCreateTimerEvent, cl.context, CL_TIMER_ABSOLUTE_EXT, 0)),
                CL_COMPLETE);
    cl_event never = make_timer(CL_ULONG_MAX), nearly_never = make_timer(CL_ULONG_MAX - 1000);
    cr_assert(stays_pending(never) && stays_pending(nearly_never));
    ASSERT_ENDS(make_timer(MILLISECOND), CL_COMPLETE);
}

Test(outside, a_descriptor_is_never_read)
{
    int ends[2];
    char byte;
    cr_assert_eq(pipe(ends), 0);
    cl_event first = watch(ends[0], CL_FD_READABLE_EXT),
             second = watch(ends[0], CL_FD_READABLE_EXT);
    cr_assert(stays_pending(first));
    cr_assert_eq(write(ends[1], "x", 1), 1);
    CL_OK(clWaitForEvents(EVENTS(first, second)));
    cr_assert_eq(read(ends[0], &byte, 1), 1);
}

Test(outside, the_duplicate_outlives_the_original_but_not_the_event)
{
    int writer;
    cl_event event = watch_new_pipe(&writer);
    cr_assert(stays_pending(event));
    cr_assert_not(has_no_reader(writer));
    cr_assert_eq(write(writer, "x", 1), 1);
    ASSERT_ENDS(event, CL_COMPLETE);
    cr_assert(has_no_reader(writer));
}

Test(outside, a_hang_up_counts_as_ready)
{
    int writer;
    cl_event event = watch_new_pipe(&writer);
    close(writer);
    ASSERT_ENDS(event, CL_COMPLETE);
}

Test(outside, a_full_descriptor_is_ready_once_it_has_room_or_an_error)
{
    static char bytes[1 << 20];
    for (int closes = 0; closes < 2; closes++) {
        int ends[2];
        cr_assert_eq(pipe2(ends, O_NONBLOCK), 0);
        while (write(ends[1], bytes, sizeof bytes) > 0)
            ;
        cl_event event = watch(ends[1], CL_FD_WRITABLE_EXT);
        cr_assert(stays_pending(event));
        cr_assert_geq(closes ? close(ends[0]) : read(ends[0], bytes, sizeof bytes), 0);
        ASSERT_ENDS(event, CL_COMPLETE);
    }
}

Test(outside, what_is_ready_completes_at_once)
{
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    ASSERT_STATUS(watch(ends[0], CL_FD_READABLE_EXT | CL_FD_WRITABLE_EXT), CL_COMPLETE);
    ASSERT_STATUS(watch(open("/proc/self/exe", O_RDONLY), CL_FD_READABLE_EXT), CL_COMPLETE);
}

Test(outside, what_poll_calls_invalid_is_refused)
{
    int invalid[] = {-1, 999, open("/", O_PATH)};
    for (size_t i = 0; i < BT_COUNT(invalid); i++)
        CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateFdEvent, cl.context, invalid[i],
                      CL_FD_READABLE_EXT);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateFdEvent, cl.context, STDERR_FILENO, 0);
}

Test(outside, one_that_nothing_refers_to_is_freed_without_firing)
{
    static atomic_bool destroyed;
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cl_context context = make_watched_context(&destroyed);
    cl_command_queue queue = CL_MAKE(clCreateCommandQueueWithProperties, context, cl.device, NULL);
    cl_event events[] = {CL_MAKE(clCreateTimerEvent, context, 0, HOUR),
                         CL_MAKE(clCreateFdEvent, context, ends[0], CL_FD_READABLE_EXT)};
    close(ends[0]);
    CL_OK(clEnqueueMarkerWithWaitList(queue, 2, events, NULL));
    CL_OK(clReleaseEvent(events[0]));
    CL_OK(clReleaseEvent(events[1]));
    cr_assert_not(has_no_reader(ends[1]));

    CL_OK(clCancelCommandQueue(queue));
    cr_assert(has_no_reader(ends[1]));
    CL_OK(clReleaseCommandQueue(queue));
    CL_OK(clReleaseContext(context));
    AWAIT(destroyed);
}

Test(outside, a_callback_keeps_a_timer_alive)
{
    static struct calls calls;
    cl_event timer = CL_MAKE(clCreateTimerEvent, cl.context, 0, 5 * MILLISECOND);
    record_calls(timer, CL_COMPLETE, &calls);
    CL_OK(clReleaseEvent(timer));
    AWAIT(calls.count);
    cr_assert_eq(calls.status, CL_COMPLETE);
}

Test(outside, running_out_of_descriptors_is_an_error_that_passes)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cl_event_set_ext set = make_set();
    struct rlimit usual, tight;
    getrlimit(RLIMIT_NOFILE, &usual);
    tight = (struct rlimit){ends[1] + 1, usual.rlim_max};

    cl_event timer = NULL, readable = NULL;
    int fd = -1, refusals = 0;
    for (; !timer || !readable || fd < 0; tight.rlim_cur++) {
        cl_int errors[3] = {0};
        setrlimit(RLIMIT_NOFILE, &tight);
        timer = timer ? timer : clCreateTimerEvent(cl.context, 0, MILLISECOND, &errors[0]);
        readable = readable ? readable
                            : clCreateFdEvent(cl.context, ends[0], CL_FD_READABLE_EXT, &errors[1]);
        errors[2] = clGetEventSetInfo(set, CL_EVENT_SET_FD_EXT, sizeof fd, &fd, NULL);
        setrlimit(RLIMIT_NOFILE, &usual);
        for (int i = 0; i < 3; i++) {
            cr_assert(errors[i] == CL_SUCCESS || errors[i] == CL_OUT_OF_RESOURCES);
            refusals += errors[i] != CL_SUCCESS;
        }
    }
    cr_assert_gt(refusals, 0);
    close(ends[1]);
    CL_OK(clWaitForEvents(EVENTS(KEEP(timer), KEEP(readable))));
}

Test(outside, both_go_on_when_the_host_gives_up_opening_files)
{
    int writer;
    cl_event readable = watch_new_pipe(&writer);
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    for (int round = 0; round < 3; round++) {
        cl_event timer = KEEP(CL_MAKE(clCreateTimerEvent, cl.context, 0, 5 * MILLISECOND));
        CL_OK(clWaitForEvents(1, &timer));
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    }
    close(writer);
    CL_OK(clWaitForEvents(1, &readable));
    setrlimit(RLIMIT_NOFILE, &usual);
}
