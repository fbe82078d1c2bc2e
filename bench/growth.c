/* How the cost of a command grows with the number that are pending, and with the number of queues.
 * Each run enqueues tiny kernels behind a user event, sets that, and waits for them all. */
#include "rows.h"

#include <malloc.h>
#include <stdlib.h>

enum shape { CHAIN, FAN_OUT, FAN_IN };

static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static double bytes_per_command;

static double run_once(enum shape shape, int count, int queue_count)
{
    static cl_kernel nothing;
    if (!nothing) {
        cl_mem argument = new_zeroed_buffer(sizeof(int));
        nothing = new_kernel(build_program("kernel void nothing(global int *p) {}"), "nothing");
        CL(clSetKernelArg(nothing, 0, sizeof argument, &argument));
    }
    cl_command_queue *queues = calloc(queue_count, sizeof *queues);
    cl_event blocker = clCreateUserEvent(context, NULL), *events = calloc(count, sizeof *events);
    for (int i = 0; i < queue_count; i++)
        queues[i] = new_queue(CL_QUEUE_PROPERTIES,
                              shape == CHAIN ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);

    size_t heap = heap_in_use();
    double start = now_us();
    for (int i = 0; i < count; i++) {
        bool waits = shape != CHAIN || i < queue_count;
        CL(clEnqueueNDRangeKernel(queues[i % queue_count], nothing, 1, NULL, &(size_t){1}, NULL,
                                  waits, waits ? &blocker : NULL,
                                  shape == FAN_IN ? &events[i] : NULL));
    }
    bytes_per_command = (double)(heap_in_use() - heap) / count;
    enqueue_bump(queues[0], 0, shape == FAN_IN ? count : 0, shape == FAN_IN ? events : NULL, NULL);
    for (int i = 0; shape == FAN_IN && i < count; i++)
        CL(clReleaseEvent(events[i]));
    CL(clSetUserEventStatus(blocker, CL_COMPLETE));
    for (int i = 0; i < queue_count; i++)
        CL(clFinish(queues[i]));
    double elapsed = now_us() - start;

    expect_bumps(queues[0], 1);
    for (int i = 1; i < queue_count; i++)
        CL(clReleaseCommandQueue(queues[i]));
    CL(clReleaseEvent(blocker));
    free(events);
    free(queues);
    return elapsed / count;
}

static double per_command(enum shape shape, int count, int queue_count)
{
    double times[21];
    size_t runs = count < 100000 ? COUNT(times) : 3;
    for (size_t run = 0; run < runs; run++)
        times[run] = run_once(shape, count, queue_count);
    return median(times, runs);
}

static double heap_per_command(void)
{
    run_once(CHAIN, 100000, 1);
    return bytes_per_command;
}

#define ROWS(X)                                                                                    \
    X(chain_10k, "us", per_command(CHAIN, 10000, 1))                                               \
    X(chain_1m, "us", per_command(CHAIN, 1000000, 1))                                              \
    X(fan_out_10k, "us", per_command(FAN_OUT, 10000, 1))                                           \
    X(fan_out_1m, "us", per_command(FAN_OUT, 1000000, 1))                                          \
    X(fan_in_10k, "us", per_command(FAN_IN, 10000, 1))                                             \
    X(fan_in_1m, "us", per_command(FAN_IN, 1000000, 1))                                            \
    X(queues_1, "us", per_command(CHAIN, 100000, 1))                                               \
    X(queues_1000, "us", per_command(CHAIN, 100000, 1000))                                         \
    X(pending_kernel, "bytes", heap_per_command())

BENCHMARK(ROWS)
