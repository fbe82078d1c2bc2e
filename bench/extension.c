/* How quickly cl_ext_sched acts. */
#include "rows.h"

#include <unistd.h>

enum { SAMPLES = 1000 };

/* From asking to cancel a running kernel to the return of a wait for it. */
static void time_cancels(double times[SAMPLES], const char *source, size_t items, size_t group)
{
    cl_command_queue queue = new_queue(0, 0);
    cl_kernel kernel = new_kernel(build_program(source), "k");
    cl_mem zero = new_zeroed_buffer(sizeof(int));
    CL(clSetKernelArg(kernel, 0, sizeof zero, &zero));
    for (int i = 0; i < SAMPLES; i++) {
        cl_event event;
        CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, &event));
        do
            usleep(500);
        while (status_of(event) > CL_RUNNING);

        double start = now_us();
        CL(clCancelEvent(event));
        CL(clWaitForAnyEvent(1, &event, CL_WAIT_FOREVER_EXT, NULL));
        times[i] = now_us() - start;
        REQUIRE(status_of(event) == CL_CANCELLED_EXT);
        CL(clReleaseEvent(event));
    }
    CL(clReleaseCommandQueue(queue));
}

static double cancel_groups(double fraction)
{
    static double times[SAMPLES];
    if (!times[0])
        time_cancels(times, "kernel void k(volatile global int *p) { if (*p) *p = 2; }",
                     (size_t)1 << 44, 64);
    return quantile(times, SAMPLES, fraction);
}

static double cancel_endless(double fraction)
{
    static double times[SAMPLES];
    if (!times[0])
        time_cancels(times, "kernel void k(volatile global int *p) { while (!*p) {} }", 1, 1);
    return quantile(times, SAMPLES, fraction);
}

/* From enqueueing a kernel of 256 groups to the return of a wait for it, while every worker is in
 * an endless work-group. */
static double beside_endless(cl_queue_priority_khr priority, bool has_barriers)
{
    enum { RUNS = 200 };
    double times[RUNS];
    cl_uint units;
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    cl_program kernels =
        build_program("#define ARRIVE if (get_local_id(0) == 0) atomic_inc(p + 1)\n"
                      "kernel void plain(volatile global int *p) { ARRIVE; while (!*p) {} }"
                      "kernel void meets(volatile global int *p) { ARRIVE;"
                      "    while (!*p) barrier(CLK_GLOBAL_MEM_FENCE); }"
                      "kernel void add(global int *v) { v[get_global_id(0)]++; }");
    cl_kernel endless = new_kernel(kernels, has_barriers ? "meets" : "plain");
    cl_kernel add = new_kernel(kernels, "add");
    size_t group = 64, load = units * group, items = 256 * group;
    cl_mem flags = new_zeroed_buffer(2 * sizeof(int)),
           sums = new_zeroed_buffer(items * sizeof(int));
    CL(clSetKernelArg(endless, 0, sizeof flags, &flags));
    CL(clSetKernelArg(add, 0, sizeof sums, &sums));
    cl_command_queue busy = new_queue(0, 0), queue = new_queue(CL_QUEUE_PRIORITY_KHR, priority);
    CL(clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, &group, 0, NULL, NULL));
    CL(clFinish(queue));
    CL(clEnqueueNDRangeKernel(busy, endless, 1, NULL, &load, &group, 0, NULL, NULL));
    for (cl_uint started = 0; started < units; usleep(1000))
        CL(clEnqueueReadBuffer(queue, flags, CL_TRUE, sizeof(int), sizeof(int), &started, 0, NULL,
                               NULL));

    for (int i = 0; i < RUNS; i++) {
        cl_event event;
        usleep(100 + i * 37 % 3000);
        double start = now_us();
        CL(clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, &group, 0, NULL, &event));
        CL(clWaitForAnyEvent(1, &event, CL_WAIT_FOREVER_EXT, NULL));
        times[i] = now_us() - start;
        CL(clReleaseEvent(event));
    }
    int last = 0;
    CL(clEnqueueReadBuffer(queue, sums, CL_TRUE, (items - 1) * sizeof last, sizeof last, &last, 0,
                           NULL, NULL));
    REQUIRE(last == 1 + RUNS);
    CL(clCancelCommandQueue(busy));
    CL(clFinish(busy));
    return median(times, RUNS);
}

/* How long after its time a wait for a timer returns. */
static double timer_lateness(double fraction, bool loaded)
{
    double times[SAMPLES];
    cl_command_queue queue = new_queue(0, 0);
    struct load load = calibrate_load(queue);
    for (int i = 0; loaded && i < 100; i++)
        enqueue_load(queue, load, NULL);
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t due = now() + MILLISECOND / 2;
        cl_event timer = clCreateTimerEvent(context, CL_TIMER_ABSOLUTE_EXT, due, NULL);
        CL(clWaitForEvents(1, &timer));
        REQUIRE(now() >= due);
        times[i] = (double)(now() - due) / 1e3;
        CL(clReleaseEvent(timer));
    }
    CL(clCancelCommandQueue(queue));
    expect_bumps(queue, 0);
    return quantile(times, SAMPLES, fraction);
}

/* Per kernel that is enqueued, added and delivered, in a set that also holds `pending` events. */
static double set_completion(int pending)
{
    enum { BATCH = 16, BATCHES = 2000 };
    double times[9];
    cl_command_queue queue = new_queue(0, 0);
    cl_event_set_ext set = clCreateEventSet(platform, NULL);
    for (int i = 0; i < pending; i++) {
        cl_event event = clCreateUserEvent(context, NULL);
        CL(clAddToEventSet(set, event, NULL));
        CL(clReleaseEvent(event));
    }
    for (size_t run = 0; run < COUNT(times); run++) {
        double start = now_us();
        for (int batch = 0; batch < BATCHES; batch++) {
            cl_event_completion_ext done[BATCH];
            for (int i = 0; i < BATCH; i++) {
                cl_event event;
                enqueue_bump(queue, 0, 0, NULL, &event);
                CL(clAddToEventSet(set, event, NULL));
                CL(clReleaseEvent(event));
            }
            for (cl_uint total = 0, count; total < BATCH; total += count)
                CL(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, BATCH - total, done + total,
                                     &count));
            for (int i = 0; i < BATCH; i++)
                CL(clReleaseEvent(done[i].event));
        }
        times[run] = (now_us() - start) / (BATCH * BATCHES);
    }
    CL(clReleaseEventSet(set));
    expect_bumps(queue, COUNT(times) * BATCH * BATCHES);
    return median(times, COUNT(times));
}

#define ROWS(X)                                                                                    \
    X(cancel_groups_median, "us", cancel_groups(0.5))                                              \
    X(cancel_groups_p99, "us", cancel_groups(0.99))                                                \
    X(cancel_endless_median, "us", cancel_endless(0.5))                                            \
    X(cancel_endless_p99, "us", cancel_endless(0.99))                                              \
    X(high_beside_endless, "us", beside_endless(CL_QUEUE_PRIORITY_HIGH_KHR, false))                \
    X(high_beside_barriers, "us", beside_endless(CL_QUEUE_PRIORITY_HIGH_KHR, true))                \
    X(equal_beside_endless, "us", beside_endless(CL_QUEUE_PRIORITY_MED_KHR, false))                \
    X(equal_beside_barriers, "us", beside_endless(CL_QUEUE_PRIORITY_MED_KHR, true))                \
    X(set_of_100, "us", set_completion(100))                                                       \
    X(set_of_100000, "us", set_completion(100000))                                                 \
    X(timer_late_median, "us", timer_lateness(0.5, false))                                         \
    X(timer_late_loaded_median, "us", timer_lateness(0.5, true))                                   \
    X(timer_late_loaded_p99, "us", timer_lateness(0.99, true))

BENCHMARK(ROWS)
