/* How a program learns that a command could not run. */
#include "program/helpers.h"
#include "support/recording.h"

#include <CL/cl_ext_sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static cl_kernel kernel;
static cl_mem out;
static struct rlimit usual;

/* Leaves `kernel` without code, and without a compiler to make it: none can be started. */
static void set_up(void)
{
    setenv("BATON_CACHE", "0", true);
    open_device();
    cl_program program = build_program("kernel void k(global int *out) { *out = 7; }", "");
    for (pid_t compiler; find_compilers(&compiler, 1);)
        kill(compiler, SIGKILL);
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){STDERR_FILENO + 1, usual.rlim_max});
    kernel = make_kernel(program, "k");
    out = make_buffer(sizeof(int), NULL);
    SET_ARGS(kernel, ARG(out));
}

static void tear_down(void)
{
    setrlimit(RLIMIT_NOFILE, &usual);
    close_device();
}

TestSuite(failure, .init = set_up, .fini = tear_down, .timeout = 60);

static cl_event launch_with_event(void)
{
    cl_event event;
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, &event));
    return event;
}

static cl_int read_after(cl_uint count, const cl_event *events)
{
    return clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof(int), &(int){0}, count, events,
                               NULL);
}

static void expect_nothing_to_report(void)
{
    CL_OK(clFinish(cl.queue));
    CL_OK(read_after(0, NULL));
}

Test(failure, finish_reports_launches_without_events_once_and_a_retry_works)
{
    for (int i = 0; i < 3; i++)
        CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    CL_OK(clFinish(make_queue(0)));
    CL_FAILS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    expect_nothing_to_report();

    int result;
    setrlimit(RLIMIT_NOFILE, &usual);
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    read_buffer(out, &result, sizeof result);
    cr_assert_eq(result, 7);
}

Test(failure, a_replay_fails_as_a_launch_does_and_a_retry_works)
{
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    record_launch(buffer, kernel, 1, 1);
    finalize(buffer);
    cl_event event = replay(buffer, NULL, NULL);
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(status_of(event), CL_OUT_OF_RESOURCES);

    int result;
    setrlimit(RLIMIT_NOFILE, &usual);
    replay(buffer, NULL, NULL);
    read_buffer(out, &result, sizeof result);
    cr_assert_eq(result, 7);
}

Test(failure, a_blocking_read_or_map_reports_it)
{
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    CL_FAILS(read_after(0, NULL), CL_OUT_OF_RESOURCES);
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    CL_MAKE_FAILS(CL_OUT_OF_RESOURCES, clEnqueueMapBuffer, cl.queue, out, CL_TRUE, CL_MAP_READ, 0,
                  sizeof(int), 0, NULL, NULL);
    cr_assert_eq(CL_INFO(cl_uint, clGetMemObjectInfo, out, CL_MEM_MAP_COUNT), 0);
    expect_nothing_to_report();
}

Test(failure, a_wait_for_a_later_command_reports_it)
{
    cl_event later;
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    CL_OK(clEnqueueMarker(cl.queue, &later));
    CL_FAILS(clWaitForEvents(1, &later), CL_OUT_OF_RESOURCES);
    cr_assert_eq(status_of(KEEP(later)), CL_COMPLETE);
    expect_nothing_to_report();
}

Test(failure, an_event_that_is_released_unread_counts_as_none)
{
    CL_OK(clReleaseEvent(launch_with_event()));
    CL_FAILS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);

    cl_event event = launch_with_event();
    CL_OK(clFinish(cl.queue));
    CL_OK(clReleaseEvent(event));
    CL_FAILS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
}

Test(failure, a_read_gives_no_stale_data_while_an_event_lies_unread)
{
    cl_event event = launch_with_event();
    CL_FAILS(read_after(0, NULL), CL_OUT_OF_RESOURCES);
    CL_OK(clReleaseEvent(event));
    expect_nothing_to_report();
}

Test(failure, what_an_event_has_told_is_not_told_again)
{
    cl_event events[] = {launch_with_event(), launch_with_event(), launch_with_event()};
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(status_of(events[0]), CL_OUT_OF_RESOURCES);
    CL_FAILS(clWaitForEvents(1, &events[1]), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);

    cl_event_completion_ext done;
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    CL_OK(clAddToEventSet(set, events[2], NULL));
    CL_OK(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 1, &done, &(cl_uint){0}));
    CL_OK(clReleaseEvent(done.event));
    CL_OK(clReleaseEventSet(set));
    for (size_t i = 0; i < BT_COUNT(events); i++)
        CL_OK(clReleaseEvent(events[i]));
    expect_nothing_to_report();

    cl_event listed = launch_with_event();
    CL_FAILS(read_after(1, &listed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CL_OK(clReleaseEvent(listed));
    expect_nothing_to_report();
}

Test(failure, reading_one_event_does_not_hide_the_failure_of_another)
{
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    cl_event event = KEEP(launch_with_event());
    CL_FAILS(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CL_FAILS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
}

Test(failure, another_queue_reports_a_command_that_waited_for_the_failed_one)
{
    cl_command_queue other = make_queue(0);
    cl_event event = KEEP(launch_with_event()), between;
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &event, &between));
    CL_OK(clEnqueueFillBuffer(other, out, "x", 1, 0, 1, 1, &between, NULL));
    KEEP(between);
    CL_FAILS(clFinish(other), CL_OUT_OF_RESOURCES);
    CL_OK(clFinish(other));
}

Test(failure, a_cancel_and_a_failed_user_event_are_not_reported)
{
    cl_event blockers[] = {make_user_event(), make_user_event(), make_user_event()};
    for (size_t i = 0; i < BT_COUNT(blockers); i++)
        CL_OK(clEnqueueFillBuffer(cl.queue, out, "x", 1, 0, 1, 1, &blockers[i], NULL));
    CL_OK(clSetUserEventStatus(blockers[0], CL_OUT_OF_RESOURCES));
    CL_OK(clCancelEvent(blockers[1]));
    CL_OK(clCancelCommandQueue(cl.queue));
    expect_nothing_to_report();
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* they map terabytes */
Test(running, a_kernel_that_finds_no_scratch_memory_is_reported, .init = open_device,
     .fini = close_device, .timeout = 60)
{
    ONLY_ON_CPU("its groups are too small");
    cl_kernel large = build_kernel(SOURCE(kernel void k(global int *out) {
                                       volatile int a[1 << 21];
                                       a[*out] = 1;
                                       barrier(CLK_GLOBAL_MEM_FENCE);
                                       *out = a[0];
                                   }),
                                   "");
    SET_ARGS(large, ARG(make_buffer(sizeof(int), NULL)));
    launch(large, 1, 1);

    /* A group of these needs 32 GiB. */
    size_t items = 4096;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){UINT64_C(16) << 30, usual.rlim_max});
    CL_OK(clEnqueueNDRangeKernel(cl.queue, large, 1, NULL, &items, &items, 0, NULL, NULL));
    CL_FAILS(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    CL_OK(clFinish(cl.queue));
}
#endif
