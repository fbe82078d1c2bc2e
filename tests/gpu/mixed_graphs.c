/* Seeded random graphs of kernels and copies over the CPU and the GPU, with random cancels. The
 * model of tests/sched says which statuses are allowed, and a sequential run what the data is. */
#include "gpu/rig.h"
#include "sched/model.h"

#include <string.h>

GPU_SUITE(mixed_graphs, open_gpu_and_cpu);

enum { SEEDS = 60, ITEMS = 64, FOREVER = -1 };

/* A command computes its own buffer from those of two that it waits for. A kernel also adds its
 * number to its queue's log, once it is past its loop. */
static const char source[] = SOURCE(
    void finish(global uint *out, constant uint *a, constant uint *b, global int *log, int self) {
        size_t i = get_global_id(0);
        out[i] = a[i] * 3 + b[63 - i] * 5 + self + i;
        if (i == 0)
            log[1 + atomic_inc(log)] = self;
    }
    kernel void brief(global uint *out, constant uint *a, constant uint *b, global int *log, int self) {
        finish(out, a, b, log, self);
    }
    kernel void loops(global uint *out, constant uint *a, constant uint *b, global int *log, int self,
                      int rounds) {
        for (int i = 0; i != rounds; i += rounds > 0)
            (void)*(volatile global uint *)out;
        finish(out, a, b, log, self);
    }
);

#define CHECK(condition, event)                                                                    \
    cr_assert(condition, "seed %d, event %d: %s", graph.seed, event, #condition)

static struct graph {
    int seed;
    uint64_t random, cancelled, endless, copies;
    struct model model;
    cl_event events[MAX_EVENTS];
    cl_uint expected[MAX_EVENTS + 1][ITEMS];
} graph;

static cl_command_queue queues[QUEUES];
static cl_kernel brief, loops;
static cl_mem logs[QUEUES], outputs[MAX_EVENTS + 1]; /* the last stays zero */

static unsigned below(unsigned bound)
{
    return next_random(&graph.random) % bound;
}

static int choose_input(int self)
{
    return self && below(2) ? self - 1 - (int)below(BT_MIN(self, 10)) : MAX_EVENTS;
}

static void add_command(int self)
{
    int queue = (int)below(QUEUES), inputs[] = {choose_input(self), choose_input(self)};
    cl_event list[2];
    cl_uint count = 0;
    uint64_t waits = 0;
    for (int i = 0; i < 2; i++) {
        if (inputs[i] < MAX_EVENTS) {
            list[count++] = graph.events[inputs[i]];
            waits |= BIT(inputs[i]);
        }
    }
    model_add(&graph.model, WORK, queue, waits);

    const cl_uint *a = graph.expected[inputs[0]], *b = graph.expected[inputs[1]];
    unsigned kind = below(20);
    if (kind < 3) {
        graph.copies |= BIT(self);
        memcpy(graph.expected[self], a, sizeof graph.expected[self]);
        CL_OK(clEnqueueCopyBuffer(queues[queue], outputs[inputs[0]], outputs[self], 0, 0,
                                  sizeof graph.expected[self], count, count ? list : NULL,
                                  &graph.events[self]));
        return;
    }

    cl_kernel kernel = kind < 12 ? brief : loops;
    cl_int rounds = kind == 19 ? FOREVER : (cl_int)below(100);
    SET_ARGS(kernel, ARG(outputs[self]), ARG(outputs[inputs[0]]), ARG(outputs[inputs[1]]),
             ARG(logs[queue]), ARG(self));
    if (kernel == loops)
        CL_OK(clSetKernelArg(kernel, 5, sizeof rounds, &rounds));
    graph.endless |= rounds == FOREVER ? BIT(self) : 0;
    for (int i = 0; i < ITEMS; i++)
        graph.expected[self][i] = a[i] * 3 + b[ITEMS - 1 - i] * 5 + self + i;
    CL_OK(clEnqueueNDRangeKernel(queues[queue], kernel, 1, NULL, &(size_t){ITEMS}, NULL, count,
                                 count ? list : NULL, &graph.events[self]));
}

static void cancel(int event)
{
    graph.cancelled |= BIT(event);
    CL_OK(clCancelEvent(graph.events[event]));
}

static void check_event(int event)
{
    cl_int status = graph.model.events[event].status;
    cl_int inherited = model_inheritance(&graph.model, event, UINT64_MAX);
    if (status != CL_COMPLETE) {
        CHECK(status == CL_CANCELLED_EXT && (graph.cancelled & BIT(event) || inherited), event);
        return;
    }
    cl_uint got[ITEMS];
    read_buffer(outputs[event], got, sizeof got);
    CHECK(!inherited && !(graph.endless & BIT(event)), event);
    CHECK(memcmp(got, graph.expected[event], sizeof got) == 0, event);
}

static void check_log(int queue)
{
    cl_int log[1 + MAX_EVENTS];
    uint64_t ran = 0;
    read_buffer(logs[queue], log, sizeof log);
    for (int i = 1; i <= log[0]; i++) {
        int event = log[i];
        CHECK(is_in_order(queue) ? ran < BIT(event) : !(ran & BIT(event)), event);
        CHECK(!model_inheritance(&graph.model, event, UINT64_MAX), event);
        ran |= BIT(event);
    }
    for (int event = 0; event < MAX_EVENTS; event++)
        if (graph.model.events[event].queue == queue && !graph.model.events[event].status)
            CHECK((ran | graph.copies) & BIT(event), event);
    write_buffer(logs[queue], &(cl_int){0}, sizeof(cl_int));
}

static void run_graph(int seed)
{
    graph = (struct graph){.seed = seed, .random = seed};
    for (int i = 0; i < MAX_EVENTS; i++) {
        add_command(i);
        if (below(8) == 0)
            sleep_for(below(200000));
        if (below(7) == 0)
            cancel(i - (int)below(BT_MIN(i + 1, 12)));
    }
    for (int i = 0; i < MAX_EVENTS; i++)
        if (graph.endless & BIT(i))
            cancel(i);
    for (int i = 0; i < MAX_EVENTS; i++)
        graph.model.events[i].status = final_status(graph.events[i]);
    for (int i = 0; i < MAX_EVENTS; i++) {
        check_event(i);
        CL_OK(clReleaseEvent(graph.events[i]));
    }
    for (int i = 0; i < QUEUES; i++)
        check_log(i);
}

Test(mixed_graphs, end_as_the_model_allows_with_the_data_of_a_sequential_run)
{
    cl_program program = build_program(source, "");
    brief = make_kernel(program, "brief");
    loops = make_kernel(program, "loops");
    for (int i = 0; i < QUEUES; i++) {
        queues[i] = KEEP(CL_MAKE(clCreateCommandQueue, cl.context, cl.devices[i / 2],
                                 is_in_order(i) ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        logs[i] = make_buffer((1 + MAX_EVENTS) * sizeof(cl_int), NULL);
    }
    for (int i = 0; i <= MAX_EVENTS; i++)
        outputs[i] = make_buffer(ITEMS * sizeof(cl_uint), NULL);
    for (int seed = 1; seed <= SEEDS * (is_on_stand_in() ? 1 : 20); seed++)
        run_graph(seed);
}
