/* How queues share the GPU, and what waiting for it costs. */
#include "gpu/rig.h"

#include <stdlib.h>

GPU_SUITE(streams, open_gpu);

static cl_ulong time_of(cl_event event, cl_profiling_info name)
{
    return CL_INFO(cl_ulong, clGetEventProfilingInfo, event, name);
}

Test(streams, let_other_queues_run_beside_an_endless_kernel)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_event endless = start_endless(make_queue(0));
    cl_command_queue urgent = make_hinted_queue(CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR);
    ASSERT_ENDS(enqueue(urgent, bump, 1, 1), CL_COMPLETE);
    ASSERT_ENDS(enqueue(cl.queue, bump, 1, 1), CL_COMPLETE);
    cr_assert_eq(first_word(counter), 2);
    CL_OK(clCancelEvent(endless));
}

static void expect_all_to_run_beside_endless_kernel(size_t queues_before_it)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_command_queue queues[200];
    for (size_t i = 0; i < queues_before_it; i++)
        queues[i] = make_queue(0);
    cl_event endless = start_endless(make_queue(0));
    for (size_t i = queues_before_it; i < BT_COUNT(queues); i++)
        queues[i] = make_queue(0);
    for (size_t i = 0; i < BT_COUNT(queues); i++)
        ASSERT_ENDS(enqueue(queues[i], bump, 1, 1), CL_COMPLETE);
    cr_assert_eq((size_t)first_word(counter), BT_COUNT(queues));
    CL_OK(clCancelEvent(endless));
}

/* There are fewer streams, so some queues must leave the one that they share with that kernel. */
Test(streams, let_any_number_of_queues_run_beside_an_endless_kernel)
{
    expect_all_to_run_beside_endless_kernel(200);
}

Test(streams, let_queues_be_made_beside_an_endless_kernel)
{
    expect_all_to_run_beside_endless_kernel(0);
}

/* The driver has connections for only a few of them to wait in. */
Test(streams, let_a_queue_run_beside_many_endless_kernels_with_work_behind_them)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL), never = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_kernel spin = build_kernel("kernel void k(volatile global int *p) { while (!*p) {} }", "");
    SET_ARGS(spin, ARG(make_buffer(sizeof(cl_int), &(cl_int){1})));
    launch(spin, 1, 1);
    SET_ARGS(spin, ARG(never));

    cl_event endless[16], behind[BT_COUNT(endless)];
    for (size_t i = 0; i < BT_COUNT(endless); i++) {
        cl_command_queue queue = make_queue(i % 2 ? CL_QUEUE_PROFILING_ENABLE : 0);
        endless[i] = enqueue(queue, spin, 1, 1);
        behind[i] = enqueue(queue, bump, 1, 1);
        CL_OK(clFlush(queue));
        AWAIT(status_of(endless[i]) == CL_RUNNING);
    }
    cr_assert(stays_pending(behind[0]));
    ASSERT_ENDS(enqueue(cl.queue, bump, 1, 1), CL_COMPLETE);

    cl_command_queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
    SET_ARGS(spin, ARG(counter));
    uint64_t before = now();
    cl_event finite = enqueue(timed, spin, 1, 1);
    ASSERT_ENDS(finite, CL_COMPLETE);
    cl_ulong start = time_of(finite, CL_PROFILING_COMMAND_START),
             end = time_of(finite, CL_PROFILING_COMMAND_END);
    cr_assert(before <= start && start < end && end <= now());

    for (size_t i = 0; i < BT_COUNT(endless); i++) {
        CL_OK(clCancelEvent(endless[i]));
        ASSERT_ENDS(behind[i], CL_COMPLETE);
    }
    cr_assert_eq((size_t)first_word(counter), BT_COUNT(endless) + 1);
}

Test(streams, keep_the_order_of_many_small_kernels_which_go_in_batches)
{
    enum { KERNELS = 3000 };
    cl_mem word = make_buffer(sizeof(cl_uint), NULL);
    cl_kernel kernel =
        build_kernel("kernel void k(global uint *p, uint n) { *p = *p * 3 + n; }", "");
    cl_event go = make_user_event();
    enqueue_marker(cl.queue, EVENTS(go));
    cl_uint expected = 0;
    for (cl_uint i = 0; i < KERNELS; i++) {
        SET_ARGS(kernel, ARG(word), ARG(i));
        enqueue(cl.queue, kernel, 1, 1);
        expected = expected * 3 + i;
    }
    CL_OK(clSetUserEventStatus(go, CL_COMPLETE));
    cr_assert_eq((cl_uint)first_word(word), expected);
    if (is_on_stand_in())
        cr_assert_gt(stand_in()->graph_launches, 0);
}

/* Transfers are sure to complete, so the stream begins one while that before it is under way. */
Test(streams, show_no_command_as_running_before_what_it_follows_is_complete)
{
    enum { SIZE = 16 << 20 };
    cl_mem from = make_buffer(SIZE, NULL), to = make_buffer(SIZE, NULL);
    for (int round = 0; round < 10; round++) {
        cl_event copies[2];
        for (int i = 0; i < 2; i++) {
            CL_OK(clEnqueueCopyBuffer(cl.queue, from, to, 0, 0, SIZE, NO_EVENTS, &copies[i]));
            KEEP(copies[i]);
        }
        CL_OK(clFlush(cl.queue));
        while (status_of(copies[1]) > CL_RUNNING)
            continue;
        ASSERT_STATUS(copies[0], CL_COMPLETE);
    }
}

/* Brief kernels stamp their own times, and the others get them from the driver. */
Test(streams, give_times_that_follow_each_other)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel kernels[] = {
        make_bump(counter),
        build_kernel("kernel void k(volatile global int *p, int n) { while (n--) (void)*p; }", "")};
    SET_ARGS(kernels[1], ARG(counter), ARG(200));
    cl_command_queue queue = make_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event events[200];
    for (size_t i = 0; i < BT_COUNT(events); i++)
        events[i] = enqueue(queue, kernels[i % 50 == 20], 1, 1);
    CL_OK(clFinish(queue));

    cl_ulong last = 0;
    for (size_t i = 0; i < BT_COUNT(events); i++) {
        cl_ulong start = time_of(events[i], CL_PROFILING_COMMAND_START);
        cr_assert_geq(start, BT_MAX(last, time_of(events[i], CL_PROFILING_COMMAND_SUBMIT)));
        cr_assert_geq(last = time_of(events[i], CL_PROFILING_COMMAND_END), start);
    }
    cr_assert_leq(last, now());
}

Test(streams, are_waited_for_without_burning_a_core)
{
    if (is_on_stand_in())
        cr_skip_test("it runs kernels on a core");
    cl_event endless = start_endless(cl.queue);
    uint64_t before = processor_time();
    CL_OK(clCancelEventsOn(EVENTS(endless), make_timer(1000 * MILLISECOND)));
    CL_OK(clFinish(cl.queue));
    cr_assert_lt(processor_time() - before, 200 * MILLISECOND);
}
