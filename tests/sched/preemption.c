/* Work-groups that give way within their loops, and later go on. */
#include "rig.h"

#include <stdlib.h>
#include <string.h>

static void open_cpu(void)
{
    choose_cpu();
    setenv("OCL_ICD_VENDORS", BATON_BUILD_DIR, true);
    open_two_workers();
}

TestSuite(preemption, .init = open_cpu, .fini = close_device, .timeout = 60);

static cl_command_queue queue_of(cl_queue_priority_khr priority)
{
    return make_hinted_queue(CL_QUEUE_PRIORITY_KHR, priority);
}

static cl_event enqueue(cl_command_queue queue, cl_kernel kernel, size_t groups, size_t group)
{
    cl_event event;
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){groups * group}, &group,
                                 NO_EVENTS, &event));
    return KEEP(event);
}

/* Each group counts its rounds in a word of its own, until it is cancelled. */
static cl_event start_counting(cl_command_queue queue, size_t groups, atomic_int **counts)
{
    cl_kernel kernel = build_kernel(
        "kernel void k(volatile global int *p) { for (;;) atomic_inc(p + get_group_id(0)); }", "");
    *counts = make_shared(groups * sizeof **counts);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, (void *)*counts));
    cl_event event = enqueue(queue, kernel, groups, 1);
    for (size_t i = 0; i < groups; i++)
        AWAIT((*counts)[i]);
    return event;
}

static bool advances(atomic_int *count)
{
    int before = *count;
    sleep_for(20 * MILLISECOND);
    return *count != before;
}

static void stop(cl_event kernel)
{
    CL_OK(clCancelEvent(kernel));
    ASSERT_ENDS(kernel, CL_CANCELLED_EXT);
}

Test(preemption, a_higher_priority_takes_every_worker_and_gives_it_back)
{
    atomic_int *usual_counts, *high_counts;
    cl_event usual = start_counting(cl.queue, WORKERS, &usual_counts);
    cl_event high = start_counting(queue_of(CL_QUEUE_PRIORITY_HIGH_KHR), WORKERS, &high_counts);
    cr_assert(!advances(&usual_counts[0]) && !advances(&usual_counts[1]));

    stop(high);
    AWAIT(advances(&usual_counts[0]) && advances(&usual_counts[1]));
    stop(usual);
}

Test(preemption, a_lower_priority_waits)
{
    atomic_int *counts;
    cl_event usual = start_counting(cl.queue, WORKERS, &counts);
    cl_event low = enqueue_count(queue_of(CL_QUEUE_PRIORITY_LOW_KHR), NO_EVENTS);
    cr_assert(stays_pending(low));
    stop(usual);
    ASSERT_ENDS(low, CL_COMPLETE);
}

Test(preemption, more_equals_than_workers_take_turns)
{
    atomic_int *counts[2 * WORKERS + 1];
    cl_event events[BT_COUNT(counts)];
    for (size_t i = 0; i < BT_COUNT(counts); i++)
        events[i] = start_counting(make_queue(0), 1, &counts[i]);
    ASSERT_ENDS(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE);
    for (size_t i = 0; i < BT_COUNT(counts); i++)
        AWAIT(advances(counts[i]));
    for (size_t i = 0; i < BT_COUNT(counts); i++)
        stop(events[i]);
}

/* Nobody waits in the runtime, so nobody could run it inline either. */
Test(preemption, a_small_kernel_gets_in_though_nobody_waits_for_it)
{
    atomic_int *counts, *word = make_shared(sizeof *word);
    cl_kernel kernel = build_kernel("kernel void k(global int *p) { atomic_inc(p); }", "");
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, (void *)word));
    launch(kernel, 1, 1);
    cl_event usual = start_counting(cl.queue, WORKERS, &counts);
    enqueue(queue_of(CL_QUEUE_PRIORITY_HIGH_KHR), kernel, 1, 1);
    enqueue(make_queue(0), kernel, 1, 1);
    AWAIT(*word == 3);
    stop(usual);
}

Test(preemption, a_group_that_has_given_way_is_cancelled_without_a_worker)
{
    atomic_int *usual_counts, *high_counts;
    cl_event usual = start_counting(cl.queue, WORKERS, &usual_counts);
    cl_event high = start_counting(queue_of(CL_QUEUE_PRIORITY_HIGH_KHR), WORKERS, &high_counts);
    stop(usual);
    cr_assert_eq(progress_of(usual).done, 0);
    ASSERT_STATUS(high, CL_RUNNING);
    stop(high);
    ASSERT_ENDS(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE);
}

/* Much is live in registers, private and local memory across each poll. */
static const char churn[] = SOURCE(
    kernel void k(global uint *out, int rounds) {
        local uint ring[64];
        uint id = get_local_id(0), own[40], a = get_global_id(0), b = ~a, c = a * a;
        float x = a, y = 1;
        for (int i = 0; i < 40; i++)
            own[i] = a + i;
        for (int i = 0; i < rounds; i++) {
            for (uint j = a & 3; j < 4; j++)
                b = b * 33 + (c ^= b >> 3);
            x = fabs(x - y) * 0.75f + (b & 7);
            y = y * 0.5f + x * 0.125f;
            a += own[i % 40] ^= b;
            if (MEETS && i % 64 == 0) {
                ring[id] = a;
                barrier(CLK_LOCAL_MEM_FENCE);
                c += ring[63 - id];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        }
        out[get_global_id(0)] = a ^ b ^ c ^ as_uint(x) ^ as_uint(y);
    }
);

static void expect_same_result_when_preempted(const char *options)
{
    enum { GROUPS = 5, ITEMS = 64 * GROUPS };
    cl_uint alone[ITEMS], crowded[ITEMS];
    cl_mem out = make_buffer(sizeof alone, NULL), other = make_buffer(sizeof alone, NULL);
    cl_kernel kernel = build_kernel(churn, options);
    cl_command_queue high = queue_of(CL_QUEUE_PRIORITY_HIGH_KHR), equal = make_queue(0);
    SET_ARGS(kernel, ARG(out), ARG(60000));
    launch(kernel, ITEMS, 64);
    read_buffer(out, alone, sizeof alone);

    cl_event event = enqueue(cl.queue, kernel, GROUPS, 64);
    SET_ARGS(kernel, ARG(other), ARG(50));
    while (status_of(event) > CL_COMPLETE) {
        cl_event rivals[] = {enqueue(high, kernel, GROUPS, 64), enqueue(equal, kernel, 1, 64)};
        ASSERT_ENDS(rivals[0], CL_COMPLETE);
        sleep_for(MILLISECOND / 4);
    }
    CL_OK(clFinish(equal));
    ASSERT_STATUS(event, CL_COMPLETE);
    cr_assert_eq(progress_of(event).done, GROUPS);
    read_buffer(out, crowded, sizeof crowded);
    cr_assert_eq(memcmp(alone, crowded, sizeof alone), 0, "%s", options);
}

Test(preemption, leaves_the_result_as_it_would_be)
{
    expect_same_result_when_preempted("-DMEETS=0 -baton-vector");
    expect_same_result_when_preempted("-DMEETS=1 -baton-vector");
    expect_same_result_when_preempted("-DMEETS=1 -baton-scalar -cl-denorms-are-zero");
}

static void open_avx2(void)
{
    setenv("BATON_CPU", __builtin_cpu_supports("avx2") ? "x86-64-v3" : "x86-64-v2", true);
    open_cpu();
}

TestSuite(preemption_with_avx2, .init = open_avx2, .fini = close_device, .timeout = 60);

Test(preemption_with_avx2, leaves_the_result_as_it_would_be_there_too)
{
    expect_same_result_when_preempted("-DMEETS=1 -baton-vector");
}
