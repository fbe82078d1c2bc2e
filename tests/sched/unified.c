/* Unified shared memory under commands in flight. */
#include "rig.h"

SCHED_SUITE(unified);

static cl_int *allocate(void)
{
    cl_int *word = CL_MAKE(EXTENSION(clHostMemAllocINTEL), cl.context, NULL, sizeof *word, 0);
    *word = 0;
    return word;
}

static cl_event fill_after(cl_command_queue queue, cl_int *word, cl_event blocker)
{
    cl_event event;
    CL_OK(EXTENSION(clEnqueueMemFillINTEL)(queue, word, &(cl_int){7}, sizeof *word, sizeof *word,
                                           EVENTS(blocker), &event));
    return KEEP(event);
}

Test(unified, a_cancelled_fill_writes_nothing)
{
    cl_int *word = allocate();
    cl_event fill = fill_after(cl.queue, word, make_user_event());
    CL_OK(clCancelEvent(fill));
    ASSERT_STATUS(fill, CL_CANCELLED_EXT);
    cr_assert_eq(*word, 0);
    CL_OK(EXTENSION(clMemBlockingFreeINTEL)(cl.context, word));
}

Test(unified, a_command_keeps_an_allocation_that_is_freed_too_early)
{
    cl_int *source = allocate(), copy = 0;
    cl_event blocker = make_user_event();
    fill_after(cl.queue, source, blocker);
    CL_OK(EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_FALSE, &copy, source, sizeof copy, NO_EVENTS,
                                          NULL));
    CL_OK(EXTENSION(clMemFreeINTEL)(cl.context, source));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(copy, 7);
}

Test(unified, a_blocking_free_waits_for_its_users_and_no_others)
{
    cl_int *word = allocate(), *other = allocate();
    cl_event stranger = fill_after(cl.queue, other, make_user_event());
    cl_event user = fill_after(make_queue(0), word, make_timer(10 * MILLISECOND));
    CL_OK(EXTENSION(clMemBlockingFreeINTEL)(cl.context, word));
    ASSERT_STATUS(user, CL_COMPLETE);
    CL_OK(clCancelEvent(stranger));
    CL_OK(EXTENSION(clMemBlockingFreeINTEL)(cl.context, other));
}

Test(unified, a_blocking_free_waits_for_a_kernel_that_finds_the_allocation)
{
    cl_int *word = allocate();
    cl_kernel kernel =
        build_kernel("kernel void k(ulong p) { while (!*(volatile global int *)p) {} }", "");
    SET_ARGS(kernel, ARG((cl_ulong)word));
    CL_OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                              sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    cl_event endless;
    CL_OK(clEnqueueTask(cl.queue, kernel, NO_EVENTS, &endless));
    AWAIT(status_of(endless) == CL_RUNNING);
    CL_OK(clCancelEventsOn(1, &endless, make_timer(10 * MILLISECOND)));
    CL_OK(EXTENSION(clMemBlockingFreeINTEL)(cl.context, word));
    ASSERT_STATUS(KEEP(endless), CL_CANCELLED_EXT);
}
