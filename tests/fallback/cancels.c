#include "rig.h"

PEER_SUITE(cancels);

Test(cancels, refuse_commands_and_queues_and_change_nothing)
{
    cl_event gate = make_user_event(), events[] = {gate, enqueue_behind(gate)};
    cl_event fired = make_timer(0);
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    CL_OK(clAddToEventSet(set, events[0], NULL));
    CL_OK(clAddToEventSet(set, events[1], NULL));

    CL_FAILS(clCancelEvent(events[1]), CL_INVALID_OPERATION);
    CL_FAILS(clCancelEvents(2, events), CL_INVALID_OPERATION);
    CL_FAILS(clCancelEventsOn(2, events, fired), CL_INVALID_OPERATION);
    CL_FAILS(clCancelEventSet(set), CL_INVALID_OPERATION);
    CL_FAILS(clCancelCommandQueue(cl.queue), CL_INVALID_OPERATION);
    CL_FAILS(clSetCommandQueueCancelTrigger(cl.queue, fired), CL_INVALID_OPERATION);

    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert_eq(end_of(events[1]), CL_COMPLETE);
    CL_FAILS(clCancelEvent(events[1]), CL_INVALID_OPERATION);
    CL_OK(clReleaseEventSet(set));
}

Test(cancels, end_user_events_and_timers_but_leave_ended_ones)
{
    cl_event events[] = {make_user_event(), make_timer(LONG), make_timer(0)};
    CL_OK(clCancelEvents(3, events));
    CL_OK(clCancelEvents(3, events));
    cr_assert_eq(status_of(events[0]), CL_CANCELLED_EXT);
    cr_assert_eq(status_of(events[1]), CL_CANCELLED_EXT);
    cr_assert_eq(status_of(events[2]), CL_COMPLETE);
    EVENTUALLY(references_of(events[1]) == 1);
}

Test(cancels, a_trigger_acts_when_it_completes_or_at_once)
{
    cl_event gate = make_user_event(), trigger = enqueue_behind(gate);
    cl_event targets[] = {make_user_event(), make_timer(LONG)}, late = make_user_event();
    CL_OK(clCancelEventsOn(2, targets, trigger));
    CL_FAILS(clWaitForAnyEvent(2, targets, 5 * MS, NULL), CL_TIMEOUT_EXT);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert_eq(end_of(targets[0]), CL_CANCELLED_EXT);
    cr_assert_eq(end_of(targets[1]), CL_CANCELLED_EXT);

    CL_OK(clCancelEventsOn(1, &late, trigger));
    cr_assert_eq(status_of(late), CL_CANCELLED_EXT);
}

Test(cancels, a_trigger_lapses_when_it_fails_or_its_targets_end)
{
    cl_event failing = make_user_event(), unset = make_user_event(), target = make_user_event();
    CL_OK(clCancelEventsOn(1, &target, failing));
    CL_OK(clCancelEventsOn(1, &target, unset));
    CL_OK(clCancelEvent(failing));
    EVENTUALLY(references_of(failing) == 1);

    CL_OK(clSetUserEventStatus(target, CL_COMPLETE));
    EVENTUALLY(references_of(target) == 1);
}

Test(cancels, racing_a_timer_gives_one_outcome)
{
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    for (cl_ulong i = 0; i < 1000; i++) {
        cl_event timer = CL_MAKE(clCreateTimerEvent, cl.context, 0, i * 50);
        CL_OK(clAddToEventSet(set, timer, NULL));
        for (uint64_t until = clock_now() + 30000; clock_now() < until;)
            continue;
        CL_OK(clCancelEvent(timer));
        cl_int status = status_of(timer);
        cr_assert(status == CL_COMPLETE || status == CL_CANCELLED_EXT);

        cl_event_completion_ext done;
        CL_OK(clWaitForEventSet(set, LONG, 1, &done, &(cl_uint){0}));
        cr_assert_eq(done.status, status);
        CL_OK(clReleaseEvent(done.event));
        CL_OK(clReleaseEvent(timer));
    }
    CL_OK(clReleaseEventSet(set));
}
