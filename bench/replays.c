/* What a command costs in a command buffer of 100 small kernels, beside the same ones enqueued.
 * Each run issues the 100 many times over, and waits once; the `_waited` rows wait after each 100.
 */
#include "rows.h"

#include <CL/cl_command_buffer.h>

#define FUNCTION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

enum { COMMANDS = 100, REPEATS = 200, RUNS = 21 };

struct style {
    size_t items;
    bool is_replayed, waits, updates;
};

struct subject {
    cl_command_queue queue;
    cl_mem values;
    cl_kernel kernel;
    cl_command_buffer_khr buffer;
    cl_mutable_command_khr last;
    clEnqueueCommandBufferKHR_fn replay;
    clUpdateMutableCommandsKHR_fn update;
};

static void record(struct subject *s, size_t items)
{
    cl_command_buffer_properties_khr properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR,
                                                     CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    REQUIRE(s->replay = FUNCTION(clEnqueueCommandBufferKHR));
    REQUIRE(s->update = FUNCTION(clUpdateMutableCommandsKHR));
    REQUIRE(s->buffer = FUNCTION(clCreateCommandBufferKHR)(1, &s->queue, properties, NULL));
    for (int i = 0; i < COMMANDS; i++)
        CL(FUNCTION(clCommandNDRangeKernelKHR)(s->buffer, NULL, NULL, s->kernel, 1, NULL, &items,
                                               NULL, 0, NULL, NULL, &s->last));
    CL(FUNCTION(clFinalizeCommandBufferKHR)(s->buffer));
}

static void issue(const struct subject *s, const struct style *style)
{
    cl_mutable_dispatch_arg_khr argument = {0, sizeof s->values, &s->values};
    cl_mutable_dispatch_config_khr config = {s->last, .num_args = 1, .arg_list = &argument};
    if (style->updates)
        CL(s->update(s->buffer, 1, &(cl_uint){CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR},
                     &(const void *){&config}));
    if (style->is_replayed)
        CL(s->replay(0, NULL, s->buffer, 0, NULL, NULL));
    for (int i = 0; !style->is_replayed && i < COMMANDS; i++)
        CL(clEnqueueNDRangeKernel(s->queue, s->kernel, 1, NULL, &style->items, NULL, 0, NULL,
                                  NULL));
    if (style->waits)
        CL(clFinish(s->queue));
}

static double per_command(struct style style)
{
    struct subject s = {.queue = new_queue(0, 0),
                        .values = new_zeroed_buffer(style.items * sizeof(int))};
    s.kernel = new_kernel_on("add", s.values);
    if (style.is_replayed)
        record(&s, style.items);

    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = now_us();
        for (int i = 0; i < REPEATS; i++)
            issue(&s, &style);
        CL(clFinish(s.queue));
        times[run] = (now_us() - start) / (REPEATS * COMMANDS);
    }

    int last;
    CL(clEnqueueReadBuffer(s.queue, s.values, CL_TRUE, (style.items - 1) * sizeof last, sizeof last,
                           &last, 0, NULL, NULL));
    REQUIRE(last == RUNS * REPEATS * COMMANDS);
    if (s.buffer)
        CL(FUNCTION(clReleaseCommandBufferKHR)(s.buffer));
    CL(clReleaseKernel(s.kernel));
    CL(clReleaseMemObject(s.values));
    CL(clReleaseCommandQueue(s.queue));
    return median(times, RUNS);
}

#define PAIR(X, name, ...)                                                                         \
    X(enqueued_##name, "us", per_command((struct style){__VA_ARGS__}))                             \
    X(replayed_##name, "us", per_command((struct style){__VA_ARGS__, .is_replayed = true}))

#define ROWS(X)                                                                                    \
    PAIR(X, 1, .items = 1)                                                                         \
    PAIR(X, 64, .items = 64)                                                                       \
    PAIR(X, 1024, .items = 1024)                                                                   \
    PAIR(X, 16384, .items = 16384)                                                                 \
    PAIR(X, 64_waited, .items = 64, .waits = true)                                                 \
    X(updated_64, "us",                                                                            \
      per_command((struct style){.items = 64, .is_replayed = true, .updates = true}))

BENCHMARK(ROWS)
