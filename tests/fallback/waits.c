#include "rig.h"

PEER_SUITE(waits);

Test(waits, time_out_and_then_name_the_lowest_event_that_has_ended)
{
    cl_event events[] = {make_user_event(), enqueue_behind(make_timer(200 * MS)),
                         make_user_event()};
    cl_event unset[] = {events[0], events[2], events[0]};
    cl_uint index = 9;
    uint64_t start = clock_now();
    CL_FAILS(clWaitForAnyEvent(3, unset, 5 * MS, &index), CL_TIMEOUT_EXT);
    cr_assert_geq(clock_now() - start, 5 * MS);
    cr_assert_eq(index, 9);

    CL_OK(clWaitForAnyEvent(3, events, CL_WAIT_FOREVER_EXT, &index));
    cr_assert_eq(index, 1);
    CL_OK(clSetUserEventStatus(events[0], -1));
    CL_OK(clWaitForAnyEvent(3, events, 0, &index));
    cr_assert_eq(index, 0);
}

Test(waits, flush_the_queue_and_set_one_callback_however_many_time_out)
{
    cl_event gate = make_user_event(), command = enqueue_behind(gate);
    CL_FAILS(clWaitForAnyEvent(1, &command, 0, NULL), CL_TIMEOUT_EXT);
    cr_assert_gt(flushes, 0);
    for (int i = 0; i < 100; i++)
        CL_FAILS(clWaitForAnyEvent(1, &command, MS / 10, NULL), CL_TIMEOUT_EXT);
    cr_assert_eq(callbacks_set, 1);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert_eq(end_of(command), CL_COMPLETE);
}

Test(waits, end_on_a_platform_that_never_calls_back)
{
    never_calls_back = true;
    cl_event command = enqueue_behind(make_timer(20 * MS));
    CL_OK(clWaitForAnyEvent(1, &command, CL_WAIT_FOREVER_EXT, NULL));
    cr_assert_eq(status_of(command), CL_COMPLETE);
}

static void CL_CALLBACK note_freed(cl_context context BT_UNUSED, void *is_freed)
{
    *(atomic_bool *)is_freed = true;
}

Test(waits, let_go_of_events_that_ended_or_that_the_host_abandoned)
{
    static atomic_bool is_freed;
    cl_context context = CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    CL_OK(clSetContextDestructorCallback(context, note_freed, &is_freed));
    cl_event events[] = {make_user_event(), CL_MAKE(clCreateUserEvent, context)};
    CL_FAILS(clWaitForAnyEvent(2, events, 20 * MS, NULL), CL_TIMEOUT_EXT);

    CL_OK(clSetUserEventStatus(events[0], CL_COMPLETE));
    EVENTUALLY(references_of(events[0]) == 1);
    CL_OK(clReleaseEvent(events[1]));
    CL_OK(clReleaseContext(context));
    EVENTUALLY(is_freed);
}

Test(waits, refuse_bad_lists)
{
    static const void *other_dispatch[256], *foreign[16] = {other_dispatch};
    cl_event events[] = {make_user_event(), NULL};
    CL_FAILS(clWaitForAnyEvent(0, events, 0, NULL), CL_INVALID_VALUE);
    CL_FAILS(clWaitForAnyEvent(2, events, 0, NULL), CL_INVALID_EVENT);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSettledEvent, cl.context, 1, NULL);
    events[1] = (cl_event)foreign;
    CL_FAILS(clCancelEvents(2, events), CL_INVALID_EVENT);
    CL_FAILS(clCancelEventsOn(1, events, events[1]), CL_INVALID_EVENT);
    CL_MAKE_FAILS(CL_INVALID_EVENT, clCreateSettledEvent, cl.context, 2, events);
    cr_assert_eq(status_of(events[0]), CL_SUBMITTED);
}

Test(waits, a_settled_event_completes_after_all_however_they_end)
{
    cl_event gate = make_user_event(), failing = make_user_event();
    cl_event events[] = {enqueue_behind(gate), failing, failing};
    cl_event settled = KEEP(CL_MAKE(clCreateSettledEvent, cl.context, 3, events));
    CL_OK(clSetUserEventStatus(failing, -1));
    CL_OK(clCancelEvent(settled));
    CL_FAILS(clWaitForAnyEvent(1, &settled, 10 * MS, NULL), CL_TIMEOUT_EXT);

    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert_eq(end_of(settled), CL_COMPLETE);
    cl_event late = KEEP(CL_MAKE(clCreateSettledEvent, cl.context, 3, events));
    cr_assert_eq(status_of(late), CL_COMPLETE);
}
