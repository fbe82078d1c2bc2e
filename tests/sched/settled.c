/* clCreateSettledEvent and clCancelEventSet. */
#include "rig.h"

SCHED_SUITE(settled);

static cl_event settled(cl_uint count, const cl_event *events)
{
    return KEEP(CL_MAKE(clCreateSettledEvent, cl.context, count, events));
}

Test(settled, waits_for_what_a_cancelled_command_waited_for)
{
    static atomic_bool let_go;
    cl_event held = start_held(make_queue(0), &let_go);
    cl_event cancelled = enqueue_count(cl.queue, EVENTS(held));
    CL_OK(clCancelEvent(cancelled));
    cl_event event = settled(EVENTS(cancelled));
    cr_assert(stays_pending(event));
    let_go = true;
    ASSERT_ENDS(event, CL_COMPLETE);
    ASSERT_STATUS(held, CL_COMPLETE);
}

Test(settled, completes_when_all_have_settled_however_they_ended)
{
    cl_event failing = make_user_event(), timer = make_timer(HOUR);
    cl_event dependant = enqueue_count(cl.queue, EVENTS(failing));
    cl_event event = settled(EVENTS(failing, dependant, timer, dependant));
    CL_OK(clSetUserEventStatus(failing, -5));
    cr_assert(stays_pending(event));
    CL_OK(clCancelEvent(timer));
    ASSERT_ENDS(event, CL_COMPLETE);
    ASSERT_STATUS(settled(EVENTS(dependant, event)), CL_COMPLETE);
}

Test(settled, is_neither_cancelled_nor_set)
{
    cl_event awaited = make_user_event(), event = settled(EVENTS(awaited));
    cl_event_set_ext set = make_set();
    CL_OK(clAddToEventSet(set, event, NULL));
    CL_OK(clCancelEvent(event));
    CL_OK(clCancelEventSet(set));
    CL_OK(clCancelEventsOn(EVENTS(event), make_timer(0)));
    CL_FAILS(clSetUserEventStatus(event, -5), CL_INVALID_EVENT);
    ASSERT_STATUS(event, CL_SUBMITTED);
    CL_OK(clSetUserEventStatus(awaited, CL_COMPLETE));
    ASSERT_STATUS(event, CL_COMPLETE);
}

Test(settled, serves_wherever_an_event_does)
{
    static struct calls calls;
    cl_event awaited = make_user_event(), event = settled(EVENTS(awaited)),
             target = make_timer(HOUR);
    cl_event after = enqueue_count(cl.queue, EVENTS(event));
    cl_event_set_ext set = make_set();
    cl_event_completion_ext got;
    CL_OK(clAddToEventSet(set, event, NULL));
    CL_OK(clCancelEventsOn(EVENTS(target), event));
    record_calls(event, CL_COMPLETE, &calls);
    cr_assert_eq(CL_INFO(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE),
                 CL_COMMAND_SETTLED_EXT);
    cr_assert_null(CL_INFO(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));

    CL_OK(clCancelEvent(awaited));
    CL_OK(clWaitForEvents(EVENTS(event, after)));
    CL_OK(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 1, &got, &(cl_uint){0}));
    cr_assert_eq(KEEP(got.event), event);
    ASSERT_STATUS(target, CL_CANCELLED_EXT);
    AWAIT(calls.count == 1);
}

Test(settled, keeps_its_events_and_lets_go_of_them)
{
    static atomic_bool destroyed;
    cl_context context = make_watched_context(&destroyed);
    for (int fires = 0; fires < 2; fires++) {
        cl_event timer = CL_MAKE(clCreateTimerEvent, context, 0, fires ? MILLISECOND : HOUR);
        cl_event event = CL_MAKE(clCreateSettledEvent, cl.context, EVENTS(timer));
        CL_OK(clReleaseEvent(timer));
        if (fires)
            ASSERT_ENDS(event, CL_COMPLETE);
        CL_OK(clReleaseEvent(event));
    }
    CL_OK(clReleaseContext(context));
    AWAIT(destroyed);
}

Test(settled, needs_a_context_and_events)
{
    cl_event event = make_user_event();
    CL_MAKE_FAILS(CL_INVALID_CONTEXT, clCreateSettledEvent, NULL, EVENTS(event));
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSettledEvent, cl.context, NO_EVENTS);
    CL_MAKE_FAILS(CL_INVALID_EVENT, clCreateSettledEvent, cl.context, EVENTS(event, NULL));
}

Test(settled, a_cancelled_set_delivers_its_members_as_usual)
{
    cl_event_set_ext set = make_set();
    cl_event done = make_timer(0), running = start_endless(cl.queue);
    cl_event members[] = {done, running, enqueue_count(cl.queue, NO_EVENTS)};
    cl_event outsider = enqueue_count(cl.queue, NO_EVENTS);
    for (size_t i = 0; i < BT_COUNT(members); i++)
        CL_OK(clAddToEventSet(set, members[i], NULL));
    CL_OK(clCancelEventSet(set));

    for (size_t i = 0; i < BT_COUNT(members); i++) {
        cl_event_completion_ext got;
        CL_OK(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 1, &got, &(cl_uint){0}));
        cr_assert_eq(got.status, KEEP(got.event) == done ? CL_COMPLETE : CL_CANCELLED_EXT);
    }
    ASSERT_ENDS(outsider, CL_COMPLETE);
    cr_assert_eq(runs, 1);
    CL_OK(clCancelEventSet(set));
    CL_FAILS(clCancelEventSet(NULL), CL_INVALID_EVENT_SET_EXT);
}
