/* Forks and exits, with the GPU at work. */
#include "gpu/rig.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#if CAN_FORK_BESIDE_THREADS
TestSuite(process, .init = choose_gpu, .timeout = 120);

static void expect_clean_exit(pid_t child)
{
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}

Test(process, a_forked_child_gets_errors_and_its_parent_goes_on)
{
    open_device();
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_event endless = start_endless(make_queue(0));
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        cl_int launched =
            clEnqueueNDRangeKernel(cl.queue, bump, 1, NULL, &(size_t){1}, NULL, NO_EVENTS, NULL);
        _exit(launched == CL_SUCCESS || clWaitForEvents(1, &endless) == CL_SUCCESS ||
              clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL));
    }
    expect_clean_exit(child);

    launch(bump, 1, 1);
    cr_assert_eq(first_word(counter), 1);
    CL_OK(clCancelEvent(endless));
    close_device();
}

Test(process, may_exit_during_a_compilation_or_an_endless_kernel)
{
    for (uint64_t delay = 0; delay < 300; delay = 3 * delay + 2) {
        pid_t child = fork();
        if (child == 0) {
            open_device();
            if (is_on_stand_in())
                stand_in()->has_slow_compiler = true;
            cl_kernel endless = build_kernel("kernel void k(void) { for (;;) {} }", "");
            for (int i = 0; i < 3; i++)
                enqueue(cl.queue, endless, 1, 1);
            sleep_for(delay * MILLISECOND);
            alarm(30);
            exit(0);
        }
        expect_clean_exit(child);
    }
}
#endif
