/* What commands cost, on any OpenCL runtime.
 *
 * Where the platform has cl_ext_sched it is used; elsewhere the best portable substitute is
 * (callbacks and a condition variable, or waiting the stale work out). */
#include "rows.h"

#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* One tiny kernel, enqueued and waited for. */
static double round_trip(void)
{
    static double times[5000];
    cl_command_queue queue = new_queue(0, 0);
    for (size_t i = 0; i < COUNT(times); i++) {
        double start = now_us();
        enqueue_bump(queue, 0, 0, NULL, NULL);
        CL(clFinish(queue));
        times[i] = now_us() - start;
    }
    expect_bumps(queue, COUNT(times));
    return median(times, COUNT(times));
}

static double stream_with(cl_command_queue_properties flags)
{
    enum { COMMANDS = 10000 };
    double times[5];
    cl_command_queue queue = new_queue(CL_QUEUE_PROPERTIES, flags);
    for (size_t run = 0; run < COUNT(times); run++) {
        double start = now_us();
        for (int i = 0; i < COMMANDS; i++) {
            cl_event event;
            enqueue_bump(queue, 0, 0, NULL, &event);
            CL(clReleaseEvent(event));
        }
        CL(clFinish(queue));
        times[run] = (now_us() - start) / COMMANDS;
    }
    expect_bumps(queue, COMMANDS * COUNT(times));
    return median(times, COUNT(times));
}

/* Cost per command of a long in-order stream, without and with profiling. */
static double stream(void)
{
    return stream_with(0);
}
static double stream_profiled(void)
{
    return stream_with(CL_QUEUE_PROFILING_ENABLE);
}

/* Cost per node of an out-of-order wavefront in which every node has two parents. */
static double graph(void)
{
    enum { WIDTH = 16, DEPTH = 500 };
    double times[5];
    cl_command_queue queue = new_queue(CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (size_t run = 0; run < COUNT(times); run++) {
        cl_event above[WIDTH], row[WIDTH];
        double start = now_us();
        for (int depth = 0; depth < DEPTH; depth++) {
            for (int i = 0; i < WIDTH && depth == 0; i++)
                enqueue_bump(queue, i, 0, NULL, &row[i]);
            for (int i = 0; i < WIDTH && depth > 0; i++)
                enqueue_bump(queue, i, 2, (cl_event[]){above[i], above[(i + 1) % WIDTH]}, &row[i]);
            for (int i = 0; i < WIDTH && depth > 0; i++)
                CL(clReleaseEvent(above[i]));
            memcpy(above, row, sizeof row);
        }
        CL(clFinish(queue));
        times[run] = (now_us() - start) / (WIDTH * DEPTH);
        for (int i = 0; i < WIDTH; i++)
            CL(clReleaseEvent(above[i]));
    }
    expect_bumps(queue, WIDTH * DEPTH * COUNT(times));
    return median(times, COUNT(times));
}

/* Cost per launch of dependent kernels over 16,384 items. */
static double small_kernels(void)
{
    enum { LAUNCHES = 2000 };
    size_t items = 16384;
    double times[5];
    int last;
    cl_command_queue queue = new_queue(0, 0);
    cl_mem values = new_zeroed_buffer(items * sizeof last);
    cl_kernel add = new_kernel_on("add", values);
    for (size_t run = 0; run < COUNT(times); run++) {
        double start = now_us();
        for (int i = 0; i < LAUNCHES; i++)
            CL(clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, NULL, 0, NULL, NULL));
        CL(clFinish(queue));
        times[run] = (now_us() - start) / LAUNCHES;
    }
    CL(clEnqueueReadBuffer(queue, values, CL_TRUE, (items - 1) * sizeof last, sizeof last, &last, 0,
                           NULL, NULL));
    REQUIRE(last == LAUNCHES * COUNT(times));
    return median(times, COUNT(times));
}

static struct {
    pthread_mutex_t lock;
    pthread_cond_t ready;
    cl_uint slots[SLOTS], count;
} mailbox = {.lock = PTHREAD_MUTEX_INITIALIZER, .ready = PTHREAD_COND_INITIALIZER};

static void CL_CALLBACK post(cl_event event, cl_int status, void *slot)
{
    (void)event, (void)status;
    pthread_mutex_lock(&mailbox.lock);
    mailbox.slots[mailbox.count++] = (cl_uint)(size_t)slot;
    pthread_cond_signal(&mailbox.ready);
    pthread_mutex_unlock(&mailbox.lock);
}

static cl_uint next_finished(cl_uint count, const cl_event *events)
{
    cl_uint slot;
    if (has_sched) {
        CL(clWaitForAnyEvent(count, events, CL_WAIT_FOREVER_EXT, &slot));
        return slot;
    }
    pthread_mutex_lock(&mailbox.lock);
    while (mailbox.count == 0)
        pthread_cond_wait(&mailbox.ready, &mailbox.lock);
    slot = mailbox.slots[--mailbox.count];
    pthread_mutex_unlock(&mailbox.lock);
    return slot;
}

static void launch_watched(cl_command_queue queue, cl_uint slot, cl_event *event)
{
    enqueue_bump(queue, (int)slot, 0, NULL, event);
    if (!has_sched)
        CL(clSetEventCallback(*event, CL_COMPLETE, post, (void *)(size_t)slot));
    CL(clFlush(queue));
}

/* Cost per completion when one host thread keeps 16 queues busy. */
static double multiplex(void)
{
    enum { QUEUES = 16, COMPLETIONS = 30000 };
    cl_command_queue queues[QUEUES];
    cl_event events[QUEUES];
    for (cl_uint i = 0; i < QUEUES; i++)
        launch_watched(queues[i] = new_queue(0, 0), i, &events[i]);
    double start = now_us();
    for (int i = 0; i < COMPLETIONS; i++) {
        cl_uint slot = next_finished(QUEUES, events);
        CL(clReleaseEvent(events[slot]));
        launch_watched(queues[slot], slot, &events[slot]);
    }
    double elapsed = now_us() - start;
    CL(clWaitForEvents(QUEUES, events));
    expect_bumps(queues[0], COMPLETIONS + QUEUES);
    return elapsed / COMPLETIONS;
}

enum host_habit { CANCELS_LOAD, AWAITS_LOAD, SLEEPS_THROUGH_LOAD };

static void sleep_until_complete(cl_event event)
{
    for (cl_int status = CL_RUNNING; status > CL_COMPLETE; usleep(2000))
        CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
}

/* Time to a tiny kernel's result, asked for 10 ms into a 100 ms kernel. */
static double latency_under_load(cl_command_queue busy, cl_command_queue urgent,
                                 enum host_habit habit)
{
    double times[7];
    struct load load = calibrate_load(busy);
    for (size_t run = 0; run < COUNT(times); run++) {
        cl_event running;
        enqueue_load(busy, load, &running);
        usleep(10000);
        double start = now_us();
        if (habit == CANCELS_LOAD && has_sched)
            CL(clCancelEvent(running));
        enqueue_bump(urgent, 0, 0, NULL, NULL);
        CL(clFinish(urgent));
        times[run] = now_us() - start;
        if (habit == SLEEPS_THROUGH_LOAD)
            sleep_until_complete(running);
        CL(clFinish(busy));
        CL(clReleaseEvent(running));
    }
    expect_bumps(urgent, COUNT(times));
    return median(times, COUNT(times));
}

/* The long kernel is stale and the new work follows it in the same queue. */
static double fresh_after_stale(void)
{
    cl_command_queue queue = new_queue(0, 0);
    return latency_under_load(queue, queue, CANCELS_LOAD);
}

/* The long kernel is still wanted and the new work has a high-priority queue. */
static double urgent_latency(enum host_habit habit)
{
    cl_queue_properties high[] = {CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR, 0};
    cl_command_queue urgent = clCreateCommandQueueWithProperties(context, device, high, NULL);
    return latency_under_load(new_queue(0, 0), urgent ? urgent : new_queue(0, 0), habit);
}

static double urgent_beside_load(void)
{
    return urgent_latency(AWAITS_LOAD);
}

/* A runtime that spins in clFinish keeps the processor's caches warm for the next round. Here none
 * can. */
static double urgent_from_idle(void)
{
    return urgent_latency(SLEEPS_THROUGH_LOAD);
}

/* Processor time per frame of a program that runs one tiny kernel every 10 ms. */
static double cpu_per_frame(void)
{
    enum { FRAMES = 60 };
    cl_command_queue queue = new_queue(0, 0);
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < FRAMES; i++) {
        enqueue_bump(queue, 0, 0, NULL, NULL);
        CL(clFinish(queue));
        usleep(10000);
    }
    double used = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start;
    expect_bumps(queue, FRAMES);
    return used * 1e6 / FRAMES;
}

/* Runs a new process up to its first result; returns its milliseconds and peak MiB. */
static double first_result(int cached, double *peak_mib)
{
    double times[5];
    for (size_t run = 0; run < COUNT(times); run++) {
        char suffix[96];
        snprintf(suffix, sizeof suffix, "kernel void tag(global long *t) { *t = %.0fL; }",
                 cached ? 0 : seconds_on(CLOCK_REALTIME) * 1e6);
        char *arguments[] = {"scheduling", "--first-result", suffix, NULL};
        struct rusage usage;
        pid_t child;
        int status;
        double start = now_us();
        REQUIRE(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0);
        REQUIRE(wait4(child, &status, 0, &usage) == child && status == 0);
        times[run] = (now_us() - start) / 1e3;
        *peak_mib = (double)usage.ru_maxrss / 1024;
    }
    return median(times, COUNT(times));
}

static double start_cold(void)
{
    return first_result(0, &(double){0});
}
static double start_warm(void)
{
    return first_result(1, &(double){0});
}

static double start_warm_memory(void)
{
    double peak_mib;
    first_result(1, &peak_mib);
    return peak_mib;
}

/* The start-up rows come first: a child's peak memory begins at its parent's. */
static const struct row rows[] = {
    {"start_cold", "ms", start_cold},
    {"start_warm", "ms", start_warm},
    {"start_warm_memory", "MiB", start_warm_memory},
    {"round_trip", "us", round_trip},
    {"stream", "us", stream},
    {"stream_profiled", "us", stream_profiled},
    {"graph", "us", graph},
    {"small_kernels", "us", small_kernels},
    {"multiplex", "us", multiplex},
    {"fresh_after_stale", "us", fresh_after_stale},
    {"urgent_beside_load", "us", urgent_beside_load},
    {"urgent_from_idle", "us", urgent_from_idle},
    {"cpu_per_frame", "us", cpu_per_frame},
};

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--first-result") == 0) {
        warm_up(argv[2]);
        return 0;
    }
    return print_rows(rows, COUNT(rows), argc, argv);
}
