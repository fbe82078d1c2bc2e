#include "devices/cuda/graph.h"

#include "os/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_NODES = 2,
    MAX_NODES = 256,
    MAX_DELAY = 500 * BT_MICROSECOND, /* for which a graph may hold up a cancel */
};

/* For launches that are never halted. It is above any stream's, and like those it is no word that a
 * kernel is likely to have left in shared memory. */
static const uint64_t unused_ticket = 0xd1b54a32d192ed03;

/* What a launch has been planned, or made a node, for. */
struct version {
    uint64_t serial;
    bt_cu_function function;
};

struct graph {
    bt_cu_graph graph;
    bt_cu_graph_exec exec;
    size_t count;
    struct node {
        bt_cu_node handle;
        struct version version;
        uint64_t ticket;
        bool overlaps; /* the node before; an update cannot change that */
    } nodes[];
};

/* What a stream knows of a command. */
struct place {
    struct version version;
    bool is_one_grid, is_long, may_overlap;
    uint64_t delay;
    struct graph *graph; /* that starts here; or NULL */
    struct bt_cu_kernel kernel;
    struct bt_gpu_launch launch;
};

struct graphs {
    struct bt_gpu *gpu;
    size_t capacity;
    struct place *places[BT_GPU_STREAMS]; /* made when they are first needed */
};

static bool is_same(struct version a, struct version b)
{
    return a.serial == b.serial && a.function == b.function;
}

/* ---- Planning ---- */

static void plan_place(struct place *place, const struct bt_recorded *command,
                       const struct bt_gpu_channel *channel, struct bt_gpu_run *room)
{
    struct version version = {command->serial, bt_gpu_function_of(command->payload)->handle};
    if (is_same(place->version, version))
        return;

    struct bt_gpu_step step = {0};
    memcpy(room, command->payload, sizeof *room);
    bt_gpu_launch_work.plan(room, channel, &step);
    *place = (struct place){.version = {command->serial, step.kernel.function},
                            .is_one_grid = step.count == command->units,
                            .is_long = step.kind == BT_LONG_LAUNCH,
                            .may_overlap = step.may_overlap,
                            .delay = step.delay,
                            .graph = place->graph,
                            .kernel = step.kernel,
                            .launch = room->launch};
}

size_t bt_gpu_plan_graph(const struct bt_recording *recording, size_t first,
                         const struct bt_gpu_channel *channel, struct bt_gpu_run *room,
                         struct bt_gpu_step *step)
{
    struct graphs *graphs = recording->state;
    struct place **places = &graphs->places[channel->index];
    if (!*places && !(*places = calloc(graphs->capacity, sizeof **places)))
        return 0;

    size_t end = first;
    uint64_t delay = 0;
    bool is_long = false;
    for (; end < recording->count && end - first < MAX_NODES && delay < MAX_DELAY &&
           recording->commands[end].work == &bt_gpu_launch_work.base;
         end++) {
        struct place *place = &(*places)[end];
        plan_place(place, &recording->commands[end], channel, room);
        if (!place->is_one_grid)
            break;
        delay += place->delay;
        is_long |= place->is_long;
    }
    if (end - first < MIN_NODES)
        return 0;

    step->count = recording->commands[end].first - recording->commands[first].first;
    step->kind = is_long ? BT_LONG_LAUNCH : BT_BRIEF_LAUNCH;
    step->delay = delay;
    step->duration = delay / 3; /* as for a batch */
    step->is_guess = is_long;
    return end - first;
}

/* ---- Launching ---- */

/* One that is in flight runs on. */
static void discard(struct place *place)
{
    if (place->graph && place->graph->exec)
        bt_cu.graph_exec_destroy(place->graph->exec);
    if (place->graph && place->graph->graph)
        bt_cu.graph_destroy(place->graph->graph);
    free(place->graph);
    place->graph = NULL;
}

static bool overlaps(const struct place *places, size_t index)
{
    return index > 0 && places[index - 1].may_overlap && places[index].may_overlap;
}

static bool has_shape_for(const struct place *places, size_t count)
{
    const struct graph *graph = places->graph;
    bool fits = graph && graph->count == count;
    for (size_t i = 0; fits && i < count; i++)
        fits = graph->nodes[i].overlaps == overlaps(places, i);
    return fits;
}

static bt_cu_result make_empty(struct place *places, size_t count)
{
    discard(places);
    struct graph *graph = places->graph = calloc(1, sizeof *graph + count * sizeof(struct node));
    if (!graph)
        return BT_CU_ERROR_OUT_OF_MEMORY;
    graph->count = count;
    for (size_t i = 0; i < count; i++)
        graph->nodes[i].overlaps = overlaps(places, i);
    return bt_cu.graph_create(&graph->graph, 0);
}

static void write_parameter(struct bt_gpu_run *room, const struct bt_recorded *command,
                            const struct place *place, const struct bt_gpu_channel *channel,
                            uint64_t ticket)
{
    memcpy(room, command->payload, command->payload_size);
    room->launch = place->launch;
    room->launch.signals = channel->signals;
    room->launch.may_be_halted = ticket != 0;
    room->launch.overlaps = place->may_overlap;
    room->launch.ticket = ticket ? ticket : unused_ticket;
}

static bt_cu_result set_node(struct graph *graph, size_t index, struct bt_cu_kernel kernel,
                             struct bt_gpu_run *room)
{
    struct node *node = &graph->nodes[index];
    kernel.parameters = &(void *){&room->launch};
    if (graph->exec)
        return bt_cu.graph_update(graph->exec, node->handle, &kernel);
    if (!node->overlaps)
        return bt_cu.graph_add(&node->handle, graph->graph, index ? &node[-1].handle : NULL,
                               index > 0, &kernel);

    static const struct bt_cu_edge edge = {.from_port = BT_CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                           .type = BT_CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    bt_cu_result result = bt_cu.graph_add(&node->handle, graph->graph, NULL, 0, &kernel);
    return result ? result
                  : bt_cu.graph_connect(graph->graph, &node[-1].handle, &node->handle, &edge, 1);
}

bt_cu_result bt_gpu_launch_graph(const struct bt_recording *recording, size_t first, size_t count,
                                 const struct bt_gpu_channel *channel, struct bt_gpu_run *room,
                                 uint64_t ticket)
{
    struct place *places = ((struct graphs *)recording->state)->places[channel->index] + first;
    bt_cu_result result = has_shape_for(places, count) ? BT_CU_SUCCESS : make_empty(places, count);

    struct graph *graph = places->graph;
    for (size_t i = 0; i < count && result == BT_CU_SUCCESS; i++) {
        struct node *node = &graph->nodes[i];
        if (is_same(node->version, places[i].version) && node->ticket == ticket)
            continue;
        write_parameter(room, &recording->commands[first + i], &places[i], channel, ticket);
        result = set_node(graph, i, places[i].kernel, room);
        node->version = places[i].version;
        node->ticket = ticket;
    }
    if (result == BT_CU_SUCCESS && !graph->exec)
        result = bt_cu.graph_instantiate(&graph->exec, graph->graph, 0);
    result = result ? result : bt_cu.graph_launch(graph->exec, channel->stream);
    if (result != BT_CU_SUCCESS)
        discard(places);
    return result;
}

/* ---- A buffer's ---- */

void *bt_gpu_graphs_open(const struct bt_device *device, size_t capacity)
{
    struct graphs *graphs = malloc(sizeof *graphs);
    if (graphs)
        *graphs = (struct graphs){.gpu = bt_gpu_of(device), .capacity = capacity};
    return graphs;
}

void bt_gpu_graphs_close(void *state)
{
    struct graphs *graphs = state;
    bool has_entered = bt_gpu_enter(graphs->gpu);
    for (size_t stream = 0; stream < BT_GPU_STREAMS; stream++) {
        struct place *places = graphs->places[stream];
        for (size_t i = 0; places && i < graphs->capacity; i++) {
            if (has_entered)
                discard(&places[i]);
            free(places[i].graph);
        }
        free(places);
    }
    if (has_entered)
        bt_gpu_leave();
    free(graphs);
}
