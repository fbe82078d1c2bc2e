#include "rig.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>

SCHED_SUITE(sets);

static cl_uint size_of(cl_event_set_ext set)
{
    return CL_INFO(cl_uint, clGetEventSetInfo, set, CL_EVENT_SET_SIZE_EXT);
}

static int descriptor_of(cl_event_set_ext set)
{
    return CL_INFO(int, clGetEventSetInfo, set, CL_EVENT_SET_FD_EXT);
}

static bool is_readable(cl_event_set_ext set, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor_of(set), POLLIN, 0}, 1, timeout_ms) == 1;
}

static cl_event_completion_ext take_one(cl_event_set_ext set)
{
    cl_event_completion_ext completion;
    cl_uint count;
    CL_OK(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 1, &completion, &count));
    cr_assert_eq(count, 1);
    KEEP(completion.event);
    return completion;
}

Test(sets, the_sets_reference_passes_to_the_caller)
{
    cl_event_set_ext set = make_set();
    cl_event event = make_user_event();
    CL_OK(clAddToEventSet(set, event, &runs));
    cr_assert(references_to(event) == 2 && size_of(set) == 1);
    CL_OK(clSetUserEventStatus(event, -5));
    cr_assert_eq(size_of(set), 1);

    cl_event_completion_ext completion = take_one(set);
    cr_assert(completion.event == event && completion.user_data == &runs &&
              completion.status == -5);
    cr_assert(references_to(event) == 2 && size_of(set) == 0);
}

Test(sets, an_event_may_have_ended_and_be_in_several_sets_but_in_each_only_once)
{
    cl_event_set_ext first = make_set(), second = make_set();
    cl_event event = make_user_event();
    CL_OK(clAddToEventSet(first, event, NULL));
    CL_FAILS(clAddToEventSet(first, event, NULL), CL_INVALID_OPERATION);
    CL_OK(clCancelEvent(event));
    CL_FAILS(clAddToEventSet(first, event, NULL), CL_INVALID_OPERATION);
    CL_OK(clAddToEventSet(second, event, NULL));
    cr_assert_eq(references_to(event), 3);
    cr_assert_eq(take_one(first).status, CL_CANCELLED_EXT);
    cr_assert_eq(take_one(second).event, event);
    CL_OK(clAddToEventSet(first, event, NULL));
}

Test(sets, delivers_the_oldest_first_and_no_more_than_asked)
{
    cl_event_set_ext set = make_set();
    cl_event events[5];
    for (int i = 0; i < 5; i++)
        CL_OK(clAddToEventSet(set, events[i] = make_user_event(), NULL));
    const int order[] = {3, 0, 4, 1};
    for (int i = 0; i < 4; i++)
        CL_OK(clSetUserEventStatus(events[order[i]], CL_COMPLETE));

    cl_event_completion_ext completions[6];
    cl_uint count;
    CL_OK(clWaitForEventSet(set, 0, 3, completions, &count));
    cr_assert_eq(count, 3);
    CL_OK(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 3, completions + 3, &count));
    cr_assert_eq(count, 1);
    for (int i = 0; i < 4; i++)
        cr_assert_eq(KEEP(completions[i].event), events[order[i]]);

    uint64_t start = now();
    CL_FAILS(clWaitForEventSet(set, 3 * MILLISECOND, 3, completions, &count), CL_TIMEOUT_EXT);
    cr_assert_geq(now() - start, 3 * MILLISECOND);
    cr_assert_eq(count, 0);
}

enum { RECEIVERS = 4, DELIVERIES = 5000 };

/* Counts deliveries in their user data, until one comes without. */
static void *receive(void *set)
{
    for (cl_event_completion_ext got = {.user_data = set}; got.user_data;) {
        if (clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 1, &got, &(cl_uint){0}) != CL_SUCCESS)
            return set;
        if (got.user_data)
            ++*(atomic_int *)got.user_data;
        clReleaseEvent(got.event);
    }
    return NULL;
}

Test(sets, each_event_goes_to_one_of_the_threads_that_wait_on_an_empty_set)
{
    static atomic_int deliveries[DELIVERIES];
    cl_event_set_ext set = make_set();
    pthread_t threads[RECEIVERS];
    for (int i = 0; i < RECEIVERS; i++)
        pthread_create(&threads[i], NULL, receive, set);
    sleep_for(5 * MILLISECOND);
    for (int i = 0; i < DELIVERIES; i++)
        CL_OK(clAddToEventSet(set, enqueue_count(cl.queue, NO_EVENTS), &deliveries[i]));
    for (int i = 0; i < RECEIVERS; i++)
        CL_OK(clAddToEventSet(set, enqueue_marker(cl.queue, NO_EVENTS), NULL));

    int faults = 0;
    for (int i = 0; i < RECEIVERS; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        faults += failure != NULL;
    }
    for (int i = 0; i < DELIVERIES; i++)
        faults += deliveries[i] != 1;
    cr_assert_eq(faults, 0);
}

Test(sets, removing_drops_an_undelivered_event)
{
    cl_event_set_ext set = make_set();
    cl_event event = make_user_event();
    for (int ended = 0; ended < 2; ended++) {
        CL_FAILS(clRemoveFromEventSet(set, event), CL_INVALID_VALUE);
        CL_OK(clAddToEventSet(set, event, NULL));
        CL_OK(clRemoveFromEventSet(set, event));
        CL_OK(clCancelEvent(event));
        cr_assert(references_to(event) == 1 && size_of(set) == 0 && !is_readable(set, 0));
    }
    CL_OK(clAddToEventSet(set, event, NULL));
    take_one(set);
    CL_FAILS(clRemoveFromEventSet(set, event), CL_INVALID_VALUE);
}

Test(sets, the_descriptor_is_readable_exactly_while_events_are_ready)
{
    cl_event_set_ext set = make_set();
    cl_event pending = make_user_event();
    CL_OK(clAddToEventSet(set, make_timer(0), NULL));
    CL_OK(clAddToEventSet(set, make_timer(0), NULL));
    CL_OK(clAddToEventSet(set, pending, NULL));
    for (int i = 0; i < 2; i++) {
        cr_assert(is_readable(set, 0));
        take_one(set);
    }
    cr_assert_not(is_readable(set, 0));
    for (int i = 0; i < 500; i++) {
        CL_OK(clAddToEventSet(set, enqueue_count(cl.queue, NO_EVENTS), NULL));
        cl_event_completion_ext completion;
        bool was_readable = is_readable(set, -1);
        CL_OK(clWaitForEventSet(set, 0, 1, &completion, &(cl_uint){0}));
        CL_OK(clReleaseEvent(completion.event));
        if (!was_readable || is_readable(set, 0))
            cr_assert_fail("the descriptor was wrong in round %d", i);
    }
}

Test(sets, the_last_release_closes_the_descriptor_and_drops_the_members_uncancelled)
{
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    cl_event pending = make_user_event(), ready = make_timer(0);
    int fd = descriptor_of(set);
    cr_assert_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
    CL_OK(clAddToEventSet(set, pending, NULL));
    CL_OK(clAddToEventSet(set, ready, NULL));
    CL_OK(clRetainEventSet(set));
    cr_assert_eq(CL_INFO(cl_uint, clGetEventSetInfo, set, CL_EVENT_SET_REFERENCE_COUNT_EXT), 2);
    CL_OK(clReleaseEventSet(set));
    cr_assert_eq(descriptor_of(set), fd);

    CL_OK(clReleaseEventSet(set));
    cr_assert_eq(fcntl(fd, F_GETFD), -1);
    cr_assert(references_to(pending) == 1 && references_to(ready) == 1);
    CL_OK(clSetUserEventStatus(pending, CL_COMPLETE));
}
