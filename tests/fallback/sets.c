#include "rig.h"

#include <poll.h>
#include <pthread.h>

PEER_SUITE(sets);

static bool is_readable(cl_event_set_ext set, int timeout_ms)
{
    struct pollfd fd = {CL_INFO(int, clGetEventSetInfo, set, CL_EVENT_SET_FD_EXT), POLLIN, 0};
    return poll(&fd, 1, timeout_ms) == 1;
}

static cl_uint size_of(cl_event_set_ext set)
{
    return CL_INFO(cl_uint, clGetEventSetInfo, set, CL_EVENT_SET_SIZE_EXT);
}

static cl_event_completion_ext take(cl_event_set_ext set)
{
    cl_event_completion_ext done;
    cl_uint count;
    CL_OK(clWaitForEventSet(set, LONG, 1, &done, &count));
    cr_assert_eq(count, 1);
    KEEP(done.event);
    return done;
}

Test(sets, are_readable_exactly_while_members_are_ready_and_deliver_the_oldest_first)
{
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    cl_event gate = make_user_event();
    cl_event events[] = {enqueue_behind(gate), make_user_event(), make_timer(LONG)};
    for (int i = 0; i < 3; i++)
        CL_OK(clAddToEventSet(set, events[i], &events[i]));
    cr_assert_gt(flushes, 0);
    cr_assert_not(is_readable(set, 0));

    CL_OK(clCancelEvent(events[2]));
    CL_OK(clCancelEvent(events[1]));
    cl_event_completion_ext done = take(set);
    cr_assert(done.event == events[2] && done.user_data == &events[2]);
    cr_assert_eq(done.status, CL_CANCELLED_EXT);
    cr_assert(is_readable(set, 0));
    CL_OK(clRemoveFromEventSet(set, events[1]));
    cr_assert_not(is_readable(set, 0));
    cr_assert_eq(size_of(set), 1);

    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert(is_readable(set, LONG / MS));
    cr_assert_eq(take(set).status, CL_COMPLETE);
    cl_uint count = 1;
    CL_FAILS(clWaitForEventSet(set, MS, 1, &done, &count), CL_TIMEOUT_EXT);
    cr_assert_eq(count, 0);
    CL_OK(clReleaseEventSet(set));
}

Test(sets, deliver_a_failure_that_the_platform_keeps_quiet_about)
{
    never_calls_back = true;
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    cl_event event = make_user_event();
    CL_OK(clAddToEventSet(set, event, NULL));
    CL_OK(clSetUserEventStatus(event, -7));
    cr_assert(is_readable(set, LONG / MS));
    cr_assert_eq(take(set).status, -7);
    CL_OK(clReleaseEventSet(set));
}

Test(sets, cancel_their_members_when_asked_but_not_when_released)
{
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    CL_OK(clCancelEventSet(set));
    CL_OK(clAddToEventSet(set, make_timer(0), NULL));
    CL_OK(clAddToEventSet(set, make_timer(LONG), NULL));
    CL_OK(clCancelEventSet(set));
    cr_assert_eq(take(set).status, CL_COMPLETE);
    cr_assert_eq(take(set).status, CL_CANCELLED_EXT);

    cl_event event = make_user_event();
    CL_OK(clAddToEventSet(set, event, NULL));
    CL_OK(clRetainEventSet(set));
    cr_assert_eq(CL_INFO(cl_uint, clGetEventSetInfo, set, CL_EVENT_SET_REFERENCE_COUNT_EXT), 2);
    CL_OK(clReleaseEventSet(set));
    CL_OK(clReleaseEventSet(set));
    CL_OK(clSetUserEventStatus(event, CL_COMPLETE));
    EVENTUALLY(references_of(event) == 1);
}

Test(sets, refuse_misuse)
{
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    cl_event event = make_user_event();
    cl_event_completion_ext done;
    cl_uint count;
    CL_FAILS(clRemoveFromEventSet(set, event), CL_INVALID_VALUE);
    CL_OK(clAddToEventSet(set, event, NULL));
    CL_FAILS(clAddToEventSet(set, event, NULL), CL_INVALID_OPERATION);
    CL_FAILS(clAddToEventSet(set, NULL, NULL), CL_INVALID_EVENT);
    CL_FAILS(clRetainEventSet((cl_event_set_ext)event), CL_INVALID_EVENT_SET_EXT);
    CL_FAILS(clWaitForEventSet(set, 0, 0, &done, &count), CL_INVALID_VALUE);
    CL_FAILS(clWaitForEventSet(set, 0, 1, &done, NULL), CL_INVALID_VALUE);
    CL_FAILS(clGetEventSetInfo(set, 1, sizeof count, &count, NULL), CL_INVALID_VALUE);
    CL_FAILS(clGetEventSetInfo(set, CL_EVENT_SET_FD_EXT, 1, &count, NULL), CL_INVALID_VALUE);
    cr_assert_eq(size_of(set), 1);
    CL_OK(clReleaseEventSet(set));
}

/* Counts each delivery in its user data, until one has none. */
static void *count_deliveries(void *set)
{
    for (cl_event_completion_ext done;;) {
        CL_OK(clWaitForEventSet(set, LONG, 1, &done, &(cl_uint){0}));
        CL_OK(clReleaseEvent(done.event));
        if (!done.user_data)
            return NULL;
        ++*(atomic_int *)done.user_data;
    }
}

Test(sets, deliver_each_member_to_one_of_many_threads)
{
    static atomic_int deliveries[2000];
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    pthread_t threads[3];
    for (size_t i = 0; i < BT_COUNT(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, count_deliveries, set), 0);

    for (size_t i = 0; i < BT_COUNT(deliveries); i++) {
        cl_event event;
        if (i % 2)
            event = CL_MAKE(clCreateTimerEvent, cl.context, 0, i * 1000);
        else
            CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &event));
        CL_OK(clAddToEventSet(set, event, &deliveries[i]));
        CL_OK(clReleaseEvent(event));
    }
    EVENTUALLY(size_of(set) == 0);
    for (size_t i = 0; i < BT_COUNT(threads); i++)
        CL_OK(clAddToEventSet(set, make_timer(0), NULL));
    for (size_t i = 0; i < BT_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < BT_COUNT(deliveries); i++)
        cr_assert_eq(deliveries[i], 1);
    CL_OK(clReleaseEventSet(set));
}
