#include "rig.h"

#include "os/cpu.h"
#include "scheduler/graph/graph.h"

#include <stdlib.h>
#include <unistd.h>

struct bt_worker_group *make_pool(unsigned count)
{
    struct bt_cpu_set allowed;
    cr_assert_eq(sched_getaffinity(0, BT_CPUS(&allowed)), 0);
    struct bt_processor *processors = calloc(count, sizeof *processors);
    for (unsigned i = 0, cpu = 0; i < count; i++, cpu = (cpu + 1) % BT_MAX_CPUS) {
        while (!CPU_ISSET_S(cpu, sizeof allowed, allowed.parts))
            cpu = (cpu + 1) % BT_MAX_CPUS;
        processors[i] = (struct bt_processor){cpu, allowed, {i / 16, i / 8, i / 4, i / 2}};
    }
    struct bt_worker_group *group = bt_worker_group_of_all(processors, count);
    free(processors);
    cr_assert(group);
    return group;
}

struct bt_sched_queue *new_queue(struct bt_worker_group *group, enum bt_priority priority)
{
    static struct bt_sched_queue queues[128];
    static atomic_uint count;
    unsigned index = count++;
    cr_assert_lt(index, BT_COUNT(queues));
    cr_assert_eq(
        bt_sched_queue_init(&queues[index], bt_worker_group_executor(group), priority, true),
        CL_SUCCESS);
    return &queues[index];
}

struct command {
    struct bt_node node;
    struct bt_pool_work work;
    struct bt_edge edges[2];
};

static void free_command(struct bt_node *node)
{
    free(node);
}

struct bt_node *submit(struct bt_sched_queue *queue, struct spec spec)
{
    static const struct bt_node_owner heap = {.destroy = free_command};
    struct command *command = malloc(sizeof *command);
    struct bt_node *node = &command->node;
    command->work = (struct bt_pool_work){
        .run = spec.run, .grain = spec.grain, .base.flags = BT_WORK_COUNTS_UNITS};
    bt_node_init(node, &heap);
    node->work = &command->work.base;
    node->payload = spec.payload;
    node->units = BT_MAX(spec.units, 1);
    node->edges = command->edges;

    struct bt_worklist worklist = {0};
    bt_node_prepare(node, queue);
    if (spec.after)
        bt_node_add_edge(node, spec.after, BT_WAIT_EDGE, &worklist);
    bt_node_submit(node, spec.order, &worklist);
    return node;
}

cl_int conclude(struct bt_node *node)
{
    cl_int status = bt_wait(node, BT_AT_END);
    bt_node_release(node);
    return status;
}

void cancel(struct bt_node *node)
{
    bt_cancel(&(struct bt_node_list){.owners = (void *[]){node}, .count = 1});
}

void nap(void)
{
    usleep(100);
}

cl_int count_units(void *counter, struct bt_chunk *chunk)
{
    *(atomic_uint *)counter += chunk->count;
    return CL_SUCCESS;
}

cl_int crawl(void *counter, struct bt_chunk *chunk)
{
    count_units(counter, chunk);
    for (uint64_t until = bt_now() + chunk->count * 5 * BT_MICROSECOND; bt_now() < until;)
        bt_relax();
    return CL_SUCCESS;
}

cl_int run_until_stopped(void *counter, struct bt_chunk *chunk)
{
    count_units(counter, chunk);
    AWAIT(*chunk->stop);
    chunk->count = 0;
    return CL_SUCCESS;
}
