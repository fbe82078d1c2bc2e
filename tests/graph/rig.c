#include "rig.h"

#include "scheduler/graph/graph.h"

#include <stdlib.h>

static struct command *commands[1 << 17];
static size_t command_count;
static atomic_size_t alive;

struct bt_sched_queue *new_queue(struct device *device, enum bt_priority priority)
{
    static struct bt_sched_queue queues[8];
    static unsigned count;
    cr_assert_lt(count, BT_COUNT(queues));
    cr_assert_eq(bt_sched_queue_init(&queues[count], &device->executor, priority, false),
                 CL_SUCCESS);
    return &queues[count++];
}

static void count_finish(void *command, BT_UNUSED cl_int status)
{
    ((struct command *)command)->finishes++;
}

static void destroy(struct bt_node *node)
{
    free(node->payload);
    alive--;
}

struct command *submit(struct bt_sched_queue *queue, struct spec spec)
{
    static const struct bt_node_owner owner = {.destroy = destroy};
    static const struct bt_work work = {.flags = BT_WORK_COUNTS_UNITS, .finish = count_finish},
                                marker = {.flags = BT_WORK_IS_MARKER, .finish = count_finish};
    struct command *command = calloc(1, sizeof *command);
    if (!command || command_count == BT_COUNT(commands))
        cr_assert_fail("no room for a command");
    commands[command_count++] = command;
    alive++;
    command->behaviour = spec.behaviour;

    struct bt_node *node = &command->node;
    bt_node_init(node, &owner);
    node->work = spec.behaviour == MARKER ? &marker : &work;
    node->units = spec.behaviour == MARKER ? 0 : UNITS;
    node->payload = command;
    node->edges = command->edges;
    node->executor = spec.device ? &spec.device->executor : NULL;
    node->timed = true;

    struct bt_worklist worklist = {0};
    bt_node_prepare(node, queue);
    for (int i = 0; i < MAX_WAITS && spec.waits[i]; i++)
        bt_node_add_edge(node, spec.waits[i], BT_WAIT_EDGE, &worklist);
    bt_node_submit(node, spec.order, &worklist);
    return command;
}

struct command *in_order(struct bt_sched_queue *queue, enum behaviour behaviour)
{
    return submit(queue, (struct spec){behaviour, .order = BT_IN_ORDER});
}

void release_commands(void)
{
    while (command_count)
        bt_node_release(&commands[--command_count]->node);
    AWAIT(!alive);
}

void cancel(struct command *command)
{
    bt_cancel(LIST(command));
}

cl_int status_of(struct command *command)
{
    return bt_wait(&command->node, BT_AT_SETTLING);
}
