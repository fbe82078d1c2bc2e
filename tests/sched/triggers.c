#include "rig.h"

SCHED_SUITE(triggers);

Test(triggers, a_timer_is_a_deadline)
{
    cl_event kernel = start_endless(cl.queue), next = enqueue_count(cl.queue, NO_EVENTS);
    uint64_t start = now();
    cl_event deadline = CL_MAKE(clCreateTimerEvent, cl.context, 0, 10 * MILLISECOND);
    CL_OK(clCancelEventsOn(EVENTS(kernel, next), deadline));
    CL_OK(clReleaseEvent(deadline));
    ASSERT_ENDS(kernel, CL_CANCELLED_EXT);
    cr_assert_geq(now() - start, 10 * MILLISECOND);
    ASSERT_ENDS(next, CL_CANCELLED_EXT);
}

Test(triggers, a_user_event_is_a_token_that_acts_before_what_it_unblocks)
{
    cl_event token = make_user_event(), command = enqueue_count(cl.queue, EVENTS(token));
    CL_OK(clCancelEventsOn(EVENTS(command), token));
    cr_assert(stays_pending(command));
    CL_OK(clSetUserEventStatus(token, CL_COMPLETE));
    ASSERT_STATUS(command, CL_CANCELLED_EXT);
}

Test(triggers, another_command_is_a_race)
{
    ONLY_ON_CPU("it runs one command at a time");
    static atomic_bool let_go;
    cl_event slow = start_endless(cl.queue), fast = start_held(make_queue(0), &let_go);
    CL_OK(clCancelEventsOn(EVENTS(slow, fast), fast));
    CL_OK(clCancelEventsOn(EVENTS(slow, fast), slow));
    let_go = true;
    ASSERT_ENDS(slow, CL_CANCELLED_EXT);
    ASSERT_STATUS(fast, CL_COMPLETE);
}

Test(triggers, one_that_has_completed_acts_at_once)
{
    cl_event target = make_user_event();
    CL_OK(clCancelEventsOn(EVENTS(target), make_timer(0)));
    ASSERT_STATUS(target, CL_CANCELLED_EXT);
}

Test(triggers, one_that_ends_negative_lapses_and_lets_go)
{
    static atomic_bool destroyed;
    cl_context context = make_watched_context(&destroyed);
    cl_event kept = make_user_event(), dropped = CL_MAKE(clCreateUserEvent, context);
    cl_event trigger = make_user_event();
    CL_OK(clCancelEventsOn(EVENTS(kept, dropped), trigger));
    CL_OK(clReleaseEvent(dropped));
    CL_OK(clReleaseContext(context));
    CL_OK(clCancelEvent(trigger));
    CL_OK(clCancelEventsOn(EVENTS(kept), trigger));
    AWAIT(destroyed);
    ASSERT_STATUS(kept, CL_SUBMITTED);
}

Test(triggers, one_lets_go_of_its_trigger_when_all_the_others_have_ended)
{
    static atomic_bool destroyed;
    cl_context context = make_watched_context(&destroyed);
    cl_event first = make_user_event(), second = make_user_event();
    cl_event deadline = CL_MAKE(clCreateTimerEvent, context, 0, HOUR);
    CL_OK(clCancelEventsOn(EVENTS(first, second, first), deadline));
    CL_OK(clReleaseEvent(deadline));
    CL_OK(clReleaseContext(context));
    CL_OK(clSetUserEventStatus(first, CL_COMPLETE));
    sleep_for(10 * MILLISECOND);
    cr_assert_not(destroyed);
    CL_OK(clSetUserEventStatus(second, -5));
    AWAIT(destroyed);
}

Test(triggers, the_caller_may_release_all_the_events_at_once)
{
    cl_event command, blocker = CL_MAKE(clCreateUserEvent, cl.context);
    cl_event deadline = CL_MAKE(clCreateTimerEvent, cl.context, 0, 5 * MILLISECOND);
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, EVENTS(blocker), &command));
    CL_OK(clCancelEventsOn(EVENTS(command), deadline));
    CL_OK(clReleaseEvent(command));
    CL_OK(clReleaseEvent(blocker));
    CL_OK(clReleaseEvent(deadline));
    ASSERT_ENDS(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE);
}
