/* clSetCommandQueueCancelTrigger. */
#include "rig.h"

SCHED_SUITE(queue_triggers);

static void fire(cl_event token)
{
    CL_OK(clSetUserEventStatus(token, CL_COMPLETE));
}

static cl_event give_token(cl_command_queue queue)
{
    cl_event token = make_user_event();
    CL_OK(clSetCommandQueueCancelTrigger(queue, token));
    return token;
}

static void expect_taking_work(cl_command_queue queue)
{
    ASSERT_ENDS(enqueue_count(queue, NO_EVENTS), CL_COMPLETE);
}

Test(queue_triggers, cancel_what_is_in_the_queue_and_all_that_comes_later)
{
    cl_event token = give_token(cl.queue), running = start_endless(cl.queue);
    cl_event queued = enqueue_count(cl.queue, NO_EVENTS);
    fire(token);
    ASSERT_ENDS(running, CL_CANCELLED_EXT);
    ASSERT_ENDS(queued, CL_CANCELLED_EXT);

    CL_OK(clFinish(cl.queue));
    ASSERT_STATUS(enqueue_count(cl.queue, NO_EVENTS), CL_CANCELLED_EXT);
    ASSERT_ENDS(enqueue_marker(cl.queue, NO_EVENTS), CL_CANCELLED_EXT);
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(runs, 0);
}

Test(queue_triggers, act_at_once_if_they_have_completed)
{
    cl_event token = make_user_event(), queued = enqueue_count(cl.queue, EVENTS(make_user_event()));
    fire(token);
    CL_OK(clSetCommandQueueCancelTrigger(cl.queue, token));
    ASSERT_STATUS(queued, CL_CANCELLED_EXT);
    ASSERT_STATUS(enqueue_count(cl.queue, NO_EVENTS), CL_CANCELLED_EXT);
}

Test(queue_triggers, act_before_what_their_end_unblocks)
{
    cl_event token = give_token(cl.queue), waiting = enqueue_count(cl.queue, EVENTS(token));
    fire(token);
    ASSERT_ENDS(waiting, CL_CANCELLED_EXT);
    cr_assert_eq(runs, 0);
}

Test(queue_triggers, make_blocking_calls_answer_cancelled_whatever_they_wait_for)
{
    cl_int word = 7;
    cl_mem buffer = make_buffer(sizeof word, NULL);
    cl_event running = start_endless(cl.queue);
    CL_OK(clSetCommandQueueCancelTrigger(cl.queue, make_timer(5 * MILLISECOND)));
    for (int i = 0; i < 2; i++)
        CL_FAILS(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof word, &word,
                                     EVENTS(running), NULL),
                 CL_CANCELLED_EXT);
    CL_MAKE_FAILS(CL_CANCELLED_EXT, clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                  sizeof word, NO_EVENTS, NULL);
    cr_assert_eq(word, 7);
    CL_OK(clFinish(cl.queue));
}

Test(queue_triggers, let_unmaps_and_frees_run)
{
    cl_event unmap, svm_free;
    cl_mem buffer = make_buffer(4, NULL);
    void *shared = clSVMAlloc(cl.context, 0, 4, 0);
    void *mapped =
        CL_MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, NO_EVENTS, NULL);
    fire(give_token(cl.queue));
    CL_OK(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, NO_EVENTS, &unmap));
    CL_OK(clEnqueueSVMFree(cl.queue, 1, &shared, NULL, NULL, NO_EVENTS, &svm_free));
    ASSERT_ENDS(KEEP(unmap), CL_COMPLETE);
    ASSERT_ENDS(KEEP(svm_free), CL_COMPLETE);
}

Test(queue_triggers, end_a_marker_only_once_all_before_it_has_settled)
{
    static atomic_bool let_go;
    cl_event token = give_token(cl.queue);
    start_held(cl.queue, &let_go);
    cl_event before = enqueue_marker(cl.queue, NO_EVENTS);
    fire(token);
    cl_event after = enqueue_barrier(cl.queue, NO_EVENTS);
    CL_OK(clCancelCommandQueue(cl.queue));
    cr_assert(stays_pending(before) && stays_pending(after));
    let_go = true;
    ASSERT_ENDS(before, CL_CANCELLED_EXT);
    ASSERT_ENDS(after, CL_CANCELLED_EXT);
}

Test(queue_triggers, are_replaced_or_removed_and_the_queue_works_again)
{
    fire(give_token(cl.queue));
    cl_event second = give_token(cl.queue);
    expect_taking_work(cl.queue);
    cl_event third = give_token(cl.queue);
    fire(second);
    expect_taking_work(cl.queue);

    fire(third);
    ASSERT_STATUS(enqueue_count(cl.queue, NO_EVENTS), CL_CANCELLED_EXT);
    CL_OK(clSetCommandQueueCancelTrigger(cl.queue, NULL));
    expect_taking_work(cl.queue);
}

/* The timer's thread may not have come to the queue yet, either time. */
Test(queue_triggers, have_acted_for_whoever_has_seen_them_complete)
{
    cl_event never = make_user_event();
    for (int i = 0; i < 200; i++) {
        cl_event timer = make_timer(20000), queued = enqueue_count(cl.queue, EVENTS(never));
        CL_OK(clSetCommandQueueCancelTrigger(cl.queue, timer));
        while (status_of(timer) != CL_COMPLETE)
            continue;
        cl_event late = enqueue_count(cl.queue, NO_EVENTS);
        CL_OK(clSetCommandQueueCancelTrigger(cl.queue, NULL));
        expect_taking_work(cl.queue);
        ASSERT_STATUS(queued, CL_CANCELLED_EXT);
        ASSERT_STATUS(late, CL_CANCELLED_EXT);
    }
}

Test(queue_triggers, lapse_if_they_fail)
{
    CL_OK(clCancelEvent(give_token(cl.queue)));
    expect_taking_work(cl.queue);
}

Test(queue_triggers, are_retained_and_may_be_shared)
{
    cl_command_queue other = make_unordered_queue();
    cl_event never = make_user_event();
    cl_event waiting[] = {enqueue_count(cl.queue, EVENTS(never)),
                          enqueue_count(other, EVENTS(never))};
    cl_event timer = CL_MAKE(clCreateTimerEvent, cl.context, 0, 10 * MILLISECOND);
    CL_OK(clSetCommandQueueCancelTrigger(cl.queue, timer));
    CL_OK(clSetCommandQueueCancelTrigger(other, timer));
    CL_OK(clReleaseEvent(timer));
    ASSERT_ENDS(waiting[0], CL_CANCELLED_EXT);
    ASSERT_ENDS(waiting[1], CL_CANCELLED_EXT);
}

Test(queue_triggers, go_with_their_queue_even_if_they_are_its_own_commands)
{
    static atomic_bool destroyed;
    cl_context context = make_watched_context(&destroyed);
    for (int is_own = 0; is_own < 2; is_own++) {
        cl_command_queue queue = CL_MAKE(clCreateCommandQueue, context, cl.device, 0);
        cl_event trigger = CL_MAKE(clCreateTimerEvent, context, 0, is_own ? MILLISECOND : HOUR);
        cl_event timer = trigger;
        if (is_own) {
            CL_OK(clEnqueueMarkerWithWaitList(queue, EVENTS(timer), &trigger));
            CL_OK(clReleaseEvent(timer));
        }
        CL_OK(clSetCommandQueueCancelTrigger(queue, trigger));
        CL_OK(clReleaseEvent(trigger));
        CL_OK(clReleaseCommandQueue(queue));
    }
    CL_OK(clReleaseContext(context));
    AWAIT(destroyed);
}

Test(queue_triggers, must_be_events_of_a_queue)
{
    CL_FAILS(clSetCommandQueueCancelTrigger(NULL, NULL), CL_INVALID_COMMAND_QUEUE);
    CL_FAILS(clSetCommandQueueCancelTrigger((cl_command_queue)cl.context, NULL),
             CL_INVALID_COMMAND_QUEUE);
    CL_FAILS(clSetCommandQueueCancelTrigger(cl.queue, (cl_event)cl.queue), CL_INVALID_EVENT);
}
