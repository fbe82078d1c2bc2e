/* Tunes a kernel's work-group size on a live queue: turns profiling on, times each candidate, and
 * turns it off again for the real work. This needs no extension. */
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include "common.h"

#include <stdio.h>

enum { SIDE = 1024, TRIES = 3 };

static const char source[] =
    "kernel void transpose(global uint *to, global const uint *from)\n"
    "{\n"
    "    size_t x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);\n"
    "    to[x * side + y] = from[y * side + x];\n"
    "}\n";

static const size_t candidates[][2] = {{1, 1}, {256, 1}, {64, 4}, {16, 16}, {32, 32}, {4, 64}};

static cl_command_queue queue;
static cl_kernel kernel;

/* Returns the error of asking for the run's times, and its nanoseconds if there is none. */
static cl_int run(const size_t group[2], cl_ulong *nanoseconds)
{
    cl_event event;
    cl_ulong start = 0, end = 0;
    CL(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, group, 0, NULL,
                              &event));
    CL(clWaitForEvents(1, &event));
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    cl_int err = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    CL(clReleaseEvent(event));
    *nanoseconds = end - start;
    return err;
}

static const size_t *tune(void)
{
    const size_t *best = NULL;
    double best_time = 0;
    CL(clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL));
    for (size_t i = 0; i < COUNT(candidates); i++) {
        double times[TRIES];
        for (int try = 0; try < TRIES; try++) {
            cl_ulong nanoseconds;
            CL(run(candidates[i], &nanoseconds));
            times[try] = (double)nanoseconds / MILLISECOND;
        }
        double time = quantile(times, TRIES, 0.5);
        printf("%3zu x %-3zu %6.2f ms\n", candidates[i][0], candidates[i][1], time);
        if (!best || time < best_time) {
            best = candidates[i];
            best_time = time;
        }
    }
    CL(clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, CL_FALSE, NULL));
    return best;
}

int main(void)
{
    static cl_uint values[SIDE * SIDE];
    open_device();
    queue = new_queue(0, 0);
    kernel = new_kernel(build_program(source), "transpose");
    cl_mem to = new_zeroed_buffer(sizeof values), from = new_zeroed_buffer(sizeof values);
    CL(clSetKernelArg(kernel, 0, sizeof to, &to));
    CL(clSetKernelArg(kernel, 1, sizeof from, &from));

    const size_t *group = tune();
    printf("chose %zu x %zu\n", group[0], group[1]);

    for (cl_uint i = 0; i < COUNT(values); i++)
        values[i] = i;
    CL(clEnqueueWriteBuffer(queue, from, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    REQUIRE(run(group, &(cl_ulong){0}) == CL_PROFILING_INFO_NOT_AVAILABLE);
    CL(clEnqueueReadBuffer(queue, to, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    for (cl_uint i = 0; i < COUNT(values); i++)
        REQUIRE(values[i] == i % SIDE * SIDE + i / SIDE);
    return 0;
}
