/* Launches, alone and as graphs, which must be chains. */
#include "machine/launch.h"
#include "driver/state.h"

struct kernel_work {
    struct work work;
    struct launch launch;
    char parameters[];
};

struct bt_cu_node {
    size_t index;
    bool follows, overlaps; /* the node before */
};

struct chain {
    struct kernel_work **kernels;
    size_t count;
};

struct bt_cu_graph {
    struct chain chain;
    bt_cu_node *nodes;
};

struct bt_cu_graph_exec {
    struct chain chain;
    bt_cu_node *nodes; /* the graph's, which must outlive any update */
};

static int run(struct work *work, bt_cu_stream stream)
{
    struct kernel_work *kernel = (struct kernel_work *)work;
    return machine_run(&stream->machine, &kernel->launch, kernel->parameters,
                       &stream->context->fault);
}

static int check_shape(const struct bt_cu_kernel *kernel)
{
    const struct function *code = kernel->function->code;
    static const unsigned max_grid[] = {INT32_MAX, 65535, 65535}, max_block[] = {1024, 1024, 64};
    for (int i = 0; i < 3; i++) {
        REQUIRE(kernel->grid[i] && kernel->grid[i] <= max_grid[i], INVALID_VALUE);
        REQUIRE(kernel->block[i] && kernel->block[i] <= max_block[i], INVALID_VALUE);
        REQUIRE(!code->required_block[i] || kernel->block[i] == code->required_block[i],
                INVALID_VALUE);
    }
    REQUIRE(kernel->block[0] * kernel->block[1] * kernel->block[2] <= code->max_threads,
            INVALID_VALUE);
    REQUIRE(kernel->shared_bytes <= (unsigned)kernel->function->max_dynamic_shared, INVALID_VALUE);
    return code->stack_size <= MAX_STACK ? 0 : INVALID_VALUE;
}

/* Finds the parameters that `extra` gives as one buffer. */
static int read_extra(void **extra, size_t needed, const void **buffer)
{
    enum { BUFFER_POINTER = 1, BUFFER_SIZE };
    size_t size = 0;
    for (; *extra; extra += 2) {
        if ((uintptr_t)extra[0] == BUFFER_POINTER)
            *buffer = extra[1];
        else if ((uintptr_t)extra[0] == BUFFER_SIZE)
            size = *(size_t *)extra[1];
        else
            return INVALID_VALUE;
    }
    return *buffer && size >= needed ? 0 : INVALID_VALUE;
}

static int capture(const struct bt_cu_kernel *kernel, struct kernel_work **captured)
{
    REQUIRE(kernel->function && kernel->function->context == current, INVALID_HANDLE);
    TRY(check_shape(kernel));
    const struct function *code = kernel->function->code;
    const void *buffer = NULL;
    REQUIRE(kernel->extra ? !kernel->parameters : kernel->parameters || !code->parameter_count,
            INVALID_VALUE);
    if (kernel->extra)
        TRY(read_extra(kernel->extra, code->parameter_size, &buffer));

    struct kernel_work *work = must(calloc(1, sizeof *work + bt_round_up(code->parameter_size, 8)));
    work->work = (struct work){.run = run, .is_kernel = true};
    work->launch = (struct launch){.kernel = code, .dynamic_shared = kernel->shared_bytes};
    memcpy(work->launch.grid, kernel->grid, sizeof kernel->grid);
    memcpy(work->launch.block, kernel->block, sizeof kernel->block);
    if (buffer)
        memcpy(work->parameters, buffer, code->parameter_size);
    for (unsigned i = 0; !buffer && i < code->parameter_count; i++)
        memcpy(work->parameters + code->parameters[i].offset, kernel->parameters[i],
               code->parameters[i].size);
    *captured = work;
    return 0;
}

static struct kernel_work *duplicate(const struct kernel_work *work)
{
    size_t size = sizeof *work + bt_round_up(work->launch.kernel->parameter_size, 8);
    return memcpy(must(malloc(size)), work, size);
}

static void submit(struct kernel_work *work, bt_cu_stream stream)
{
    size_t needed = work->launch.kernel->stack_size;
    if (needed > current->stack_limit) {
        wait_until_idle(true);
        current->stack_limit = bt_round_up(needed, 16);
    }
    work->launch.stack_limit = current->stack_limit + needed;
    cuda_stand_in_controls.last_function = (void *)work->launch.kernel;
    stream_submit(stream, &work->work);
}

bt_cu_result cuLaunchKernel(bt_cu_function function, unsigned grid_x, unsigned grid_y,
                            unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                            unsigned shared_bytes, bt_cu_stream stream, void **parameters,
                            void **extra)
{
    TRY(check_fallible());
    TRY(check_stream(&stream));
    struct bt_cu_kernel kernel = {
        function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, parameters,
        extra};
    struct kernel_work *work;
    TRY(capture(&kernel, &work));
    cuda_stand_in_controls.launches++;
    submit(work, stream);
    return 0;
}

bt_cu_result cuGraphCreate(bt_cu_graph *graph, unsigned flags)
{
    TRY(check_fallible());
    REQUIRE(!flags, INVALID_VALUE);
    *graph = NEW(struct bt_cu_graph);
    return 0;
}

static void free_chain(struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++)
        free(chain->kernels[i]);
    free(chain->kernels);
}

bt_cu_result cuGraphDestroy(bt_cu_graph graph)
{
    TRY(check_driver());
    REQUIRE(graph, INVALID_VALUE);
    for (size_t i = 0; i < graph->chain.count; i++)
        free(graph->nodes[i]);
    free_chain(&graph->chain);
    free(graph->nodes);
    free(graph);
    return check_context();
}

bt_cu_result cuGraphAddKernelNode(bt_cu_node *node, bt_cu_graph graph, const bt_cu_node *after,
                                  size_t after_count, const struct bt_cu_kernel *kernel)
{
    TRY(check_fallible());
    REQUIRE(graph, INVALID_VALUE);
    size_t count = graph->chain.count;
    REQUIRE(!after_count || (count && after_count == 1 && *after == graph->nodes[count - 1]),
            NOT_SUPPORTED);
    struct kernel_work *work;
    TRY(capture(kernel, &work));
    graph->chain.kernels = must(realloc(graph->chain.kernels, (count + 1) * sizeof(void *)));
    graph->nodes = must(realloc(graph->nodes, (count + 1) * sizeof(void *)));
    graph->chain.kernels[count] = work;
    *node = graph->nodes[count] = NEW(struct bt_cu_node);
    **node = (struct bt_cu_node){.index = graph->chain.count++, .follows = after_count};
    return 0;
}

/* The driver would let a kernel that does not wait run too early. Here that is an error. */
bt_cu_result cuGraphAddDependencies_v2(bt_cu_graph graph, const bt_cu_node *from,
                                       const bt_cu_node *to, const struct bt_cu_edge *edges,
                                       size_t count)
{
    TRY(check_fallible());
    REQUIRE(graph && count == 1 && (*to)->index == (*from)->index + 1 && !(*to)->follows &&
                edges->from_port == BT_CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC &&
                edges->type == BT_CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC &&
                cuda_stand_in_controls.compute_major >= 9 &&
                graph->chain.kernels[(*to)->index]->launch.kernel->awaits_grid,
            NOT_SUPPORTED);
    (*to)->follows = (*to)->overlaps = true;
    cuda_stand_in_controls.overlapping_edges++;
    return 0;
}

bt_cu_result cuGraphInstantiateWithFlags(bt_cu_graph_exec *exec, bt_cu_graph graph,
                                         BT_UNUSED unsigned long long flags)
{
    TRY(check_fallible());
    REQUIRE(graph, INVALID_VALUE);
    size_t count = graph->chain.count;
    for (size_t i = 1; i < count; i++)
        REQUIRE(graph->nodes[i]->follows, NOT_SUPPORTED);
    bt_cu_graph_exec made = *exec = NEW(struct bt_cu_graph_exec);
    cuda_stand_in_controls.graphs++;
    made->chain = (struct chain){must(calloc(count + 1, sizeof(void *))), count};
    made->nodes = must(calloc(count + 1, sizeof(void *)));
    for (size_t i = 0; i < count; i++) {
        made->chain.kernels[i] = duplicate(graph->chain.kernels[i]);
        made->nodes[i] = graph->nodes[i];
    }
    return 0;
}

bt_cu_result cuGraphExecKernelNodeSetParams(bt_cu_graph_exec exec, bt_cu_node node,
                                            const struct bt_cu_kernel *kernel)
{
    TRY(check_context());
    REQUIRE(exec && node && node->index < exec->chain.count && exec->nodes[node->index] == node,
            INVALID_VALUE);
    REQUIRE(!node->overlaps || (kernel->function && kernel->function->code->awaits_grid),
            NOT_SUPPORTED);
    struct kernel_work *work;
    TRY(capture(kernel, &work));
    cuda_stand_in_controls.graph_updates++;
    free(exec->chain.kernels[node->index]);
    exec->chain.kernels[node->index] = work;
    return 0;
}

bt_cu_result cuGraphLaunch(bt_cu_graph_exec exec, bt_cu_stream stream)
{
    TRY(check_fallible());
    TRY(check_stream(&stream));
    REQUIRE(exec, INVALID_VALUE);
    cuda_stand_in_controls.graph_launches++;
    for (size_t i = 0; i < exec->chain.count; i++)
        submit(duplicate(exec->chain.kernels[i]), stream);
    return 0;
}

bt_cu_result cuGraphExecDestroy(bt_cu_graph_exec exec)
{
    TRY(check_driver());
    REQUIRE(exec, INVALID_VALUE);
    cuda_stand_in_controls.graphs--;
    free_chain(&exec->chain);
    free(exec->nodes);
    free(exec);
    return check_context();
}
