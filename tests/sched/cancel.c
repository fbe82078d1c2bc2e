/* What cancelling does to each kind of event. */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCHED_SUITE(cancel);

Test(cancel, a_command_that_has_not_started_has_ended_on_return_whatever_it_waited_for)
{
    static atomic_bool let_go;
    cl_command_queue unordered = make_unordered_queue();
    cl_event running = start_held(cl.queue, &let_go);
    if (!is_on_test_device() || is_on_gpu()) /* whose native kernels the CPU runs */
        start_held(unordered, &let_go);
    cl_event waiting[] = {
        enqueue_count(cl.queue, NO_EVENTS),  /* for its turn */
        enqueue_count(unordered, NO_EVENTS), /* for a worker */
        enqueue_count(unordered, EVENTS(running)),
        enqueue_count(unordered, EVENTS(make_user_event())),
        enqueue_count(unordered, EVENTS(make_timer(HOUR))),
    };
    for (size_t i = 0; i < BT_COUNT(waiting); i++) {
        CL_OK(clCancelEvent(waiting[i]));
        ASSERT_STATUS(waiting[i], CL_CANCELLED_EXT);
    }
    let_go = true;
    CL_OK(clFinish(cl.queue));
    CL_OK(clFinish(unordered));
    cr_assert_eq(runs, 0);
}

Test(cancel, an_event_that_has_ended_stays_as_it_is_however_often_it_is_cancelled)
{
    cl_event complete = enqueue_count(cl.queue, NO_EVENTS), failed = make_user_event();
    CL_OK(clSetUserEventStatus(failed, -5));
    CL_OK(clFinish(cl.queue));
    for (int i = 0; i < 3; i++) {
        CL_OK(clCancelEvent(complete));
        CL_OK(clCancelEvent(failed));
    }
    ASSERT_STATUS(complete, CL_COMPLETE);
    ASSERT_STATUS(failed, -5);
}

Test(cancel, a_running_kernel_of_many_groups_stops)
{
    cl_event kernel = start_many_groups(cl.queue);
    CL_OK(clCancelEvent(kernel));
    ASSERT_ENDS(kernel, CL_CANCELLED_EXT);
}

static const char *const endless_loops[] = {
    "for (;;) {}",
    "for (uint i = 0; i != 1; i += 2) p[2] = i;",
    "for (ulong i = 0; i < ULONG_MAX; i++) p[2] = p[2] * 3 + 1;",
    "while (get_local_id(0) == 3) {} barrier(CLK_GLOBAL_MEM_FENCE);",
    "for (;;) barrier(CLK_LOCAL_MEM_FENCE);",
    "while (atomic_cmpxchg(p + 3, 1, 2) != 1) {}",
};

Test(cancel, a_kernel_leaves_an_endless_loop_without_running_what_follows)
{
    for (size_t i = 0; i < BT_COUNT(endless_loops); i++) {
        char source[256];
        snprintf(source, sizeof source, "kernel void k(global int *p) { p[0] = 1; %s p[1] = 1; }",
                 endless_loops[i]);
        cl_kernel kernel = build_kernel(source, "");
        cl_mem buffer = make_buffer(4 * sizeof(int), NULL);
        SET_ARGS(kernel, ARG(buffer));
        cl_event event;
        size_t items = 32;
        CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, &items, NO_EVENTS, &event));
        AWAIT(status_of(event) <= CL_RUNNING);
        cr_assert(stays_pending(event), "%s", source);
        CL_OK(clCancelEvent(event));
        ASSERT_ENDS(KEEP(event), CL_CANCELLED_EXT);

        int values[2];
        read_buffer(buffer, values, sizeof values);
        cr_assert_eq(values[1], 0, "%s", source);
    }
}

Test(cancel, complete_means_that_a_kernel_ran_whole_and_ended_that_it_writes_no_more)
{
    enum { ITEMS = 1 << 16 };
    static int at_end[ITEMS], later[ITEMS];
    cl_kernel kernel =
        build_kernel("kernel void k(global int *p, int v) { p[get_global_id(0)] = v; }", "");
    cl_mem buffer = make_buffer(sizeof at_end, NULL);
    cl_command_queue beside = make_queue(0);
    SET_ARGS(kernel, ARG(buffer), ARG(0));
    launch(kernel, ITEMS, 4);
    for (int round = 1; round <= 200; round++) {
        cl_event event;
        SET_ARGS(kernel, ARG(buffer), ARG(round));
        CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){4},
                                     NO_EVENTS, &event));
        for (uint64_t until = now() + 2000ULL * round; now() < until;)
            ;
        CL_OK(clCancelEvent(event));
        cl_int status = final_status(KEEP(event));
        CL_OK(clEnqueueReadBuffer(beside, buffer, CL_TRUE, 0, sizeof at_end, at_end, NO_EVENTS,
                                  NULL));
        read_buffer(buffer, later, sizeof later);
        cr_assert_eq(memcmp(at_end, later, sizeof later), 0);

        int written = 0;
        for (int i = 0; i < ITEMS; i++)
            written += at_end[i] == round;
        cr_assert(status == CL_COMPLETE ? written == ITEMS : status == CL_CANCELLED_EXT);
    }
}

enum { MARGIN = 4096 };

/* More than a device takes on at once. */
#define BIG ((size_t)(is_on_gpu() && !is_on_stand_in() ? 4096 : 256) << 20)

/* A command may win the race, so this tries until one is caught running. */
static void stop_part_way(cl_int (*enqueue)(cl_mem buffer, cl_event *event))
{
    cl_mem buffer = KEEP(CL_MAKE(clCreateBuffer, cl.context, 0, BIG + 2 * MARGIN, NULL));
    const char mark = 'm';
    for (size_t at = 0; at <= BIG + MARGIN; at += BIG + MARGIN)
        CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &mark, 1, at, MARGIN, NO_EVENTS, NULL));

    cl_event event;
    do {
        CL_OK(enqueue(buffer, &event));
        while (!progress_of(event).done)
            ;
        CL_OK(clCancelEvent(event));
    } while (final_status(KEEP(event)) == CL_COMPLETE);
    ASSERT_STATUS(event, CL_CANCELLED_EXT);
    cr_assert_eq(progress_of(event).total, BIG);
    cr_assert_lt(progress_of(event).done, BIG);

    for (size_t at = 0; at <= BIG + MARGIN; at += BIG + MARGIN) {
        char margin[MARGIN + 1] = {0};
        CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, at, MARGIN, margin, NO_EVENTS, NULL));
        cr_assert_eq(strspn(margin, "m"), MARGIN);
    }
}

static cl_int enqueue_fill(cl_mem buffer, cl_event *event)
{
    return clEnqueueFillBuffer(cl.queue, buffer, &(int){1}, sizeof(int), MARGIN, BIG, NO_EVENTS,
                               event);
}

Test(cancel, a_running_fill_stops_and_spares_the_bytes_around_it)
{
    stop_part_way(enqueue_fill);
}

static void *zeros;

static cl_int enqueue_write(cl_mem buffer, cl_event *event)
{
    return clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, MARGIN, BIG, zeros, NO_EVENTS, event);
}

Test(cancel, a_running_transfer_stops_and_spares_the_bytes_around_it)
{
    zeros = calloc(1, BIG);
    stop_part_way(enqueue_write);
    free(zeros);
}

Test(cancel, a_running_native_kernel_finishes_and_the_call_does_not_wait_for_it)
{
    static atomic_bool let_go;
    cl_event event = start_held(cl.queue, &let_go);
    CL_OK(clCancelEvent(event));
    cr_assert(stays_pending(event));
    let_go = true;
    ASSERT_ENDS(event, CL_COMPLETE);
}

Test(cancel, a_cancelled_user_event_cannot_be_set)
{
    cl_event event = make_user_event();
    CL_OK(clCancelEvent(event));
    CL_FAILS(clSetUserEventStatus(event, CL_COMPLETE), CL_INVALID_OPERATION);
    ASSERT_STATUS(event, CL_CANCELLED_EXT);
}

Test(cancel, setting_the_cancelled_status_is_the_same_as_cancelling)
{
    cl_event blocker = make_user_event(), command = enqueue_count(cl.queue, EVENTS(blocker));
    CL_OK(clSetUserEventStatus(blocker, CL_CANCELLED_EXT));
    ASSERT_ENDS(command, CL_CANCELLED_EXT);
}

static cl_event enqueue_unmap(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    cl_event event;
    cl_mem buffer = make_buffer(64, NULL);
    void *mapped = CL_MAKE(clEnqueueMapBuffer, make_queue(0), buffer, CL_TRUE, CL_MAP_WRITE, 0, 64,
                           NO_EVENTS, NULL);
    CL_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, wait_count, wait_list, &event));
    return KEEP(event);
}

static cl_event enqueue_svm_free(cl_command_queue queue, cl_uint wait_count,
                                 const cl_event *wait_list)
{
    cl_event event;
    void *memory = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 64, 0);
    CL_OK(clEnqueueSVMFree(queue, 1, &memory, NULL, NULL, wait_count, wait_list, &event));
    return KEEP(event);
}

static void check_gives_back(cl_event (*enqueue)(cl_command_queue, cl_uint, const cl_event *))
{
    static atomic_bool let_go;
    cl_command_queue queue = make_unordered_queue();
    cl_event running = start_held(cl.queue, &let_go);
    cl_event cancelled = enqueue_count(queue, EVENTS(running));
    cl_event early = enqueue(queue, EVENTS(cancelled));
    CL_OK(clCancelEvents(EVENTS(cancelled, early)));
    cl_event late = enqueue(queue, EVENTS(cancelled));
    CL_OK(clCancelCommandQueue(queue));
    cr_assert(stays_pending(early) && stays_pending(late));
    let_go = true;
    ASSERT_ENDS(early, CL_COMPLETE);
    ASSERT_ENDS(late, CL_COMPLETE);
}

Test(cancel, never_reaches_an_unmap_which_waits_for_settling)
{
    check_gives_back(enqueue_unmap);
}

Test(cancel, never_reaches_an_svm_free_which_waits_for_settling)
{
    check_gives_back(enqueue_svm_free);
}

Test(cancel, other_failures_do_reach_an_unmap)
{
    cl_event blocker = make_user_event(), unmap = enqueue_unmap(cl.queue, EVENTS(blocker));
    CL_OK(clSetUserEventStatus(blocker, -5));
    ASSERT_ENDS(unmap, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

Test(cancel, callbacks_fire_once_with_the_negative_status)
{
    static struct calls at_start, at_end, afterwards;
    cl_event command = enqueue_count(cl.queue, EVENTS(make_user_event()));
    record_calls(command, CL_RUNNING, &at_start);
    record_calls(command, CL_COMPLETE, &at_end);
    CL_OK(clCancelEvents(EVENTS(command, command)));
    CL_OK(clCancelEvent(command));
    record_calls(command, CL_COMPLETE, &afterwards);
    AWAIT(at_start.count && at_end.count && afterwards.count);
    sleep_for(10 * MILLISECOND);
    cr_assert_eq(at_start.count + at_end.count + afterwards.count, 3);
    cr_assert(at_start.status == CL_CANCELLED_EXT && at_end.status == CL_CANCELLED_EXT &&
              afterwards.status == CL_CANCELLED_EXT);
}

Test(cancel, the_queue_the_kernel_and_its_buffer_stay_usable)
{
    cl_kernel kernel =
        build_kernel("kernel void k(global int *p, int stuck) { while (stuck) {} *p = 5; }", "");
    cl_mem buffer = make_buffer(sizeof(int), NULL);
    cl_event event;
    SET_ARGS(kernel, ARG(buffer), ARG(1));
    CL_OK(clEnqueueTask(cl.queue, kernel, NO_EVENTS, &event));
    AWAIT(status_of(event) == CL_RUNNING);
    CL_OK(clCancelEvent(KEEP(event)));
    CL_OK(clFinish(cl.queue));

    int value;
    SET_ARGS(kernel, ARG(buffer), ARG(0));
    launch(kernel, 1, 1);
    read_buffer(buffer, &value, sizeof value);
    cr_assert_eq(value, 5);
}

Test(cancel, a_cancelled_map_that_returned_a_pointer_is_unmapped_as_usual)
{
    cl_event map;
    cl_mem buffer = make_buffer(64, NULL);
    void *mapped = CL_MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_FALSE, CL_MAP_READ, 0, 64,
                           EVENTS(make_user_event()), &map);
    CL_OK(clCancelEvent(KEEP(map)));
    cr_assert_eq(CL_INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
    CL_OK(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, EVENTS(map), NULL));
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(CL_INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
}

Test(cancel, cancelled_events_and_timers_have_no_profile)
{
    cl_command_queue queue = make_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event events[] = {enqueue_count(queue, EVENTS(make_user_event())), make_timer(0),
                         KEEP(CL_MAKE(clCreateFdEvent, cl.context, 2, CL_FD_WRITABLE_EXT))};
    CL_OK(clCancelEvent(events[0]));
    for (size_t i = 0; i < BT_COUNT(events); i++) {
        cr_assert_leq(final_status(events[i]), CL_COMPLETE);
        CL_FAILS(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                         &(cl_ulong){0}, NULL),
                 CL_PROFILING_INFO_NOT_AVAILABLE);
    }
}
