/* What a cancellation does to other commands, and to those who wait. */
#include "rig.h"

#include <pthread.h>

SCHED_SUITE(propagation);

static atomic_bool let_go;

Test(propagation, wait_lists_carry_cancellation_across_queues_at_enqueue_or_later)
{
    cl_event first = enqueue_count(cl.queue, EVENTS(make_user_event()));
    cl_event second = enqueue_marker(make_queue(0), EVENTS(first));
    cl_event third = enqueue_count(make_unordered_queue(), EVENTS(make_user_event(), second));
    CL_OK(clCancelEvent(first));
    ASSERT_ENDS(third, CL_CANCELLED_EXT);
    ASSERT_ENDS(second, CL_CANCELLED_EXT);
    ASSERT_ENDS(enqueue_count(cl.queue, EVENTS(third)), CL_CANCELLED_EXT);
    cr_assert_eq(runs, 0);
}

Test(propagation, a_stopped_kernel_cancels_those_that_wait_for_it)
{
    cl_event kernel = start_endless(cl.queue), dependant = enqueue_count(cl.queue, EVENTS(kernel));
    CL_OK(clCancelEvent(kernel));
    ASSERT_ENDS(dependant, CL_CANCELLED_EXT);
    cr_assert_eq(runs, 0);
}

Test(propagation, other_failures_arrive_as_the_standard_error)
{
    cl_event blocker = make_user_event(), first = enqueue_count(cl.queue, EVENTS(blocker));
    CL_OK(clSetUserEventStatus(blocker, -5));
    ASSERT_ENDS(first, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ASSERT_ENDS(enqueue_count(cl.queue, EVENTS(first)),
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(runs, 0);
}

Test(propagation, a_new_frame_runs_whether_it_is_enqueued_before_the_cancel_or_after)
{
    cl_event stale = enqueue_count(cl.queue, EVENTS(make_user_event()));
    cl_event before = enqueue_count(cl.queue, NO_EVENTS);
    CL_OK(clCancelEvent(stale));
    ASSERT_ENDS(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE);
    ASSERT_STATUS(before, CL_COMPLETE);
    cr_assert_eq(runs, 2);
}

Test(propagation, barriers_and_markers_only_order)
{
    cl_command_queue queue = make_unordered_queue();
    cl_event stale = enqueue_count(queue, EVENTS(make_user_event()));
    cl_event marker = enqueue_marker(queue, NO_EVENTS), barrier = enqueue_barrier(queue, NO_EVENTS);
    cl_event naming = enqueue_barrier(queue, EVENTS(stale)),
             later = enqueue_count(queue, NO_EVENTS);
    cr_assert(stays_pending(later));
    CL_OK(clCancelEvent(stale));
    ASSERT_ENDS(later, CL_COMPLETE);
    ASSERT_STATUS(marker, CL_COMPLETE);
    ASSERT_STATUS(barrier, CL_COMPLETE);
    ASSERT_STATUS(naming, CL_CANCELLED_EXT);
}

static void check_held_back(cl_event follower)
{
    cr_assert(stays_pending(follower));
    let_go = true;
    ASSERT_ENDS(follower, CL_COMPLETE);
}

Test(propagation, the_next_command_waits_for_the_one_before_a_cancelled_one)
{
    start_held(cl.queue, &let_go);
    CL_OK(clCancelEvent(enqueue_count(cl.queue, NO_EVENTS)));
    check_held_back(enqueue_count(cl.queue, NO_EVENTS));
}

Test(propagation, the_next_command_waits_for_the_wait_list_of_a_cancelled_one)
{
    cl_event distant = enqueue_count(make_queue(0), EVENTS(start_held(make_queue(0), &let_go)));
    enqueue_count(cl.queue, EVENTS(distant));
    CL_OK(clCancelEvent(distant));
    check_held_back(enqueue_count(cl.queue, NO_EVENTS));
}

Test(propagation, a_cancelled_barrier_still_orders)
{
    cl_command_queue queue = make_unordered_queue();
    start_held(queue, &let_go);
    CL_OK(clCancelEvent(enqueue_barrier(queue, NO_EVENTS)));
    check_held_back(enqueue_count(queue, NO_EVENTS));
}

Test(propagation, a_marker_after_a_cancel_says_when_memory_is_free)
{
    cl_command_queue queue = make_unordered_queue();
    CL_OK(clCancelEvent(enqueue_count(queue, EVENTS(start_held(cl.queue, &let_go)))));
    check_held_back(enqueue_marker(queue, NO_EVENTS));
}

Test(propagation, cancelling_the_queue_again_ends_no_marker_or_barrier_early)
{
    cl_event held = start_held(make_queue(0), &let_go), signs[4], followers[2];
    cl_command_queue queues[] = {cl.queue, make_unordered_queue()};
    for (size_t i = 0; i < BT_COUNT(queues); i++) {
        enqueue_count(queues[i], EVENTS(held));
        CL_OK(clCancelCommandQueue(queues[i]));
        signs[2 * i] = enqueue_marker(queues[i], NO_EVENTS);
        signs[2 * i + 1] = enqueue_barrier(queues[i], NO_EVENTS);
        cl_event naming = enqueue_marker(queues[i], EVENTS(held));
        CL_OK(clCancelCommandQueue(queues[i]));
        CL_OK(clCancelCommandQueue(queues[i]));
        ASSERT_STATUS(naming, CL_CANCELLED_EXT);
        followers[i] = enqueue_count(make_queue(0), EVENTS(signs[2 * i]));
    }
    for (size_t i = 0; i < BT_COUNT(signs); i++)
        cr_assert(stays_pending(signs[i]));

    let_go = true;
    for (size_t i = 0; i < BT_COUNT(signs); i++)
        ASSERT_ENDS(signs[i], CL_CANCELLED_EXT);
    for (size_t i = 0; i < BT_COUNT(followers); i++)
        ASSERT_ENDS(followers[i], CL_CANCELLED_EXT);
}

Test(propagation, a_marker_ends_with_its_cancelled_queue_if_nothing_had_started)
{
    enqueue_count(cl.queue, EVENTS(make_user_event()));
    cl_event marker = enqueue_marker(cl.queue, NO_EVENTS);
    CL_OK(clCancelCommandQueue(cl.queue));
    ASSERT_STATUS(marker, CL_CANCELLED_EXT);
}

Test(propagation, a_cancel_that_names_a_marker_ends_it_at_once)
{
    start_held(cl.queue, &let_go);
    cl_event marker = enqueue_marker(cl.queue, NO_EVENTS);
    CL_OK(clCancelCommandQueue(cl.queue));
    CL_OK(clCancelEvent(marker));
    ASSERT_STATUS(marker, CL_CANCELLED_EXT);
    check_held_back(enqueue_marker(cl.queue, NO_EVENTS));
}

static void CL_CALLBACK let_go_now(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    let_go = true;
}

static cl_event start_briefly_held(void)
{
    cl_event held = start_held(make_queue(0), &let_go);
    CL_OK(clSetEventCallback(make_timer(20 * MILLISECOND), CL_COMPLETE, let_go_now, NULL));
    return held;
}

Test(propagation, finish_waits_for_settling_and_succeeds)
{
    cl_event held = start_briefly_held();
    CL_OK(clCancelEvent(enqueue_count(cl.queue, EVENTS(held, make_user_event()))));
    CL_OK(clFinish(cl.queue));
    ASSERT_STATUS(held, CL_COMPLETE);
}

Test(propagation, a_blocking_enqueue_waits_for_settling_and_reports_its_wait_list)
{
    int value = 7;
    cl_event held = start_briefly_held(), cancelled = enqueue_count(make_queue(0), EVENTS(held));
    CL_OK(clCancelEvent(cancelled));
    CL_FAILS(clEnqueueReadBuffer(cl.queue, make_buffer(4, NULL), CL_TRUE, 0, 4, &value,
                                 EVENTS(cancelled), NULL),
             CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ASSERT_STATUS(held, CL_COMPLETE);
    cr_assert_eq(value, 7);
}

Test(propagation, wait_for_events_reports_a_cancellation_once_all_have_ended)
{
    cl_event held = start_briefly_held(), cancelled = make_user_event();
    CL_OK(clCancelEvent(cancelled));
    CL_FAILS(clWaitForEvents(EVENTS(cancelled, held, cancelled)),
             CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ASSERT_STATUS(held, CL_COMPLETE);
}

static void *keep_cancelling(void *queue)
{
    for (; !let_go; sleep_for(MILLISECOND))
        clCancelCommandQueue(queue);
    return NULL;
}

Test(propagation, a_blocking_enqueue_that_is_cancelled_says_so_and_maps_nothing)
{
    pthread_t thread;
    cl_mem buffer = make_buffer(4, NULL);
    cl_event blocker = make_user_event();
    pthread_create(&thread, NULL, keep_cancelling, cl.queue);
    CL_FAILS(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 4, &(int){0}, EVENTS(blocker), NULL),
             CL_CANCELLED_EXT);
    CL_MAKE_FAILS(CL_CANCELLED_EXT, clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                  4, EVENTS(blocker), NULL);
    let_go = true;
    pthread_join(thread, NULL);
    cr_assert_eq(CL_INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
}

Test(propagation, none_of_a_list_starts_because_another_was_cancelled)
{
    static cl_event frame[3000];
    frame[0] = start_endless(cl.queue);
    for (size_t i = 1; i < BT_COUNT(frame); i++)
        frame[i] = enqueue_count(cl.queue, NO_EVENTS);
    CL_OK(clCancelEvents(BT_COUNT(frame), frame));
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(runs, 0);
}

Test(propagation, cancelling_a_queue_reaches_commands_without_events_and_no_later_ones)
{
    int value;
    cl_mem buffer = make_buffer(sizeof value, NULL);
    cl_event blocker = make_user_event(), elsewhere = enqueue_count(make_queue(0), EVENTS(blocker));
    cl_event first = enqueue_count(cl.queue, EVENTS(blocker));
    for (int i = 0; i < 1000; i++)
        CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &(int){1}, 4, 0, 4, NO_EVENTS, NULL));
    CL_OK(clCancelCommandQueue(cl.queue));
    ASSERT_STATUS(first, CL_CANCELLED_EXT);
    read_buffer(buffer, &value, sizeof value);
    cr_assert_eq(value, 0);
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    ASSERT_ENDS(elsewhere, CL_COMPLETE);
}
