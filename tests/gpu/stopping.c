/* Cancelling kernels that the driver already has. */
#include "gpu/rig.h"

GPU_SUITE(stopping, open_gpu);

/* It sets words[0] when it starts, and words[1] if it ever gets past `body`. */
#define ENDLESS(body)                                                                              \
    "kernel void k(volatile global int *words) { local int tile[64]; int id = get_local_id(0);"    \
    "words[0] = 1;" body "words[1] = 1; }"

static void expect_stop(const char *source, size_t items)
{
    atomic_int *words = make_shared(3 * sizeof *words);
    cl_kernel kernel = build_kernel(source, "-w -cl-std=CL3.0");
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, (void *)words));
    cl_event event = enqueue(cl.queue, kernel, items, 64);
    AWAIT(words[0]);
    CL_OK(clCancelEvent(event));
    ASSERT_ENDS(event, CL_CANCELLED_EXT);
    cr_assert_eq(words[1], 0, "a work-item went on in %s", source);
}

Test(stopping, reaches_a_group_that_meets_at_barriers)
{
    expect_stop(ENDLESS("while (!words[2]) { tile[id] = id; barrier(CLK_LOCAL_MEM_FENCE);"
                        "if (tile[63 - id] != 63 - id) words[1] = 1;"
                        "barrier(CLK_LOCAL_MEM_FENCE); tile[id] = -1; }"),
                64 << 10);
}

Test(stopping, takes_along_those_that_wait_at_a_barrier_for_one_that_loops)
{
    expect_stop(ENDLESS("if (id == 40) while (!words[2]) {} barrier(CLK_LOCAL_MEM_FENCE);"), 256);
}

Test(stopping, takes_along_a_sub_group_that_waits_for_one_that_loops)
{
    expect_stop(ENDLESS("if (id % 32 == 7) while (!words[2]) {}"
                        "if (sub_group_reduce_add(id) < 0) return;"),
                256);
}

Test(stopping, keeps_groups_that_have_not_started_from_starting)
{
    expect_stop(ENDLESS("if (get_group_id(0) < 1 << 19) { while (!words[2]) {} }"), 64 << 20);
}

Test(stopping, spares_what_is_queued_behind_but_not_what_waits_for_it)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_event endless = start_endless(cl.queue), waiter, behind[20];
    CL_OK(clEnqueueNDRangeKernel(cl.queue, bump, 1, NULL, &(size_t){1}, NULL, EVENTS(endless),
                                 &waiter));
    for (size_t i = 0; i < BT_COUNT(behind); i++)
        behind[i] = enqueue(cl.queue, bump, 1, 1);

    CL_OK(clCancelEvent(endless));
    ASSERT_ENDS(KEEP(waiter), CL_CANCELLED_EXT);
    for (size_t i = 0; i < BT_COUNT(behind); i++)
        ASSERT_ENDS(behind[i], CL_COMPLETE);
    cr_assert_eq(first_word(counter), BT_COUNT(behind));
}

Test(stopping, takes_back_a_queued_kernel_at_once_and_leaves_the_running_one)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_event endless = start_endless(cl.queue);
    cl_event first = enqueue(cl.queue, bump, 1, 1), second = enqueue(cl.queue, bump, 1, 1);
    CL_OK(clFlush(cl.queue));
    cr_assert(stays_pending(first));

    CL_OK(clCancelEvent(first));
    ASSERT_ENDS(first, CL_CANCELLED_EXT);
    cr_assert(stays_pending(endless));
    CL_OK(clCancelEvent(endless));
    ASSERT_ENDS(second, CL_COMPLETE);
    cr_assert_eq(first_word(counter), 1);
}

/* The cancel comes before, during and after the kernel's start. */
Test(stopping, never_loses_a_cancel_or_hits_the_next_kernel)
{
    enum { CANCELS = 1000 };
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel endless =
        build_kernel("kernel void k(volatile global int *p) { while (!*p) {} }", "");
    cl_kernel slow_bump = build_kernel(
        "kernel void k(volatile global int *p, int n) { while (n--) (void)*p; ++*p; }", "");
    SET_ARGS(endless, ARG(make_buffer(sizeof(cl_int), NULL)));
    SET_ARGS(slow_bump, ARG(counter), ARG(20));

    uint64_t random = 1;
    for (int i = 0; i < CANCELS; i++) {
        cl_event stale = enqueue(cl.queue, endless, 1, 1),
                 fresh = enqueue(cl.queue, slow_bump, 1, 1);
        for (uint64_t until = now() + next_random(&random) % 40000; now() < until;)
            continue;
        CL_OK(clCancelEvent(stale));
        ASSERT_ENDS(fresh, CL_COMPLETE);
        ASSERT_STATUS(stale, CL_CANCELLED_EXT);
    }
    cr_assert_eq(first_word(counter), CANCELS);
}
