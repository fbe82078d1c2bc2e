#include "scheduler/graph/wait.h"

#include "scheduler/graph/blocking.h"
#include "scheduler/graph/queue.h"

#include <stdlib.h>

struct alarm {
    struct bt_watcher watcher;
    struct bt_latch *latch;
};

static void ring(struct bt_watcher *watcher, struct bt_node *node, struct bt_worklist *worklist)
{
    (void)node, (void)worklist;
    bt_latch_open(BT_CONTAINER_OF(watcher, struct alarm, watcher)->latch);
}

static const struct bt_watch alarm_at[] = {
    [BT_AT_END] = {BT_AT_END, ring, NULL},
    [BT_AT_SETTLING] = {BT_AT_SETTLING, ring, NULL},
};

static struct bt_node *the_command_itself(const struct bt_wait_target *target)
{
    bt_node_retain(target->subject);
    return target->subject;
}

static struct bt_node *any_before_the_command(const struct bt_wait_target *target)
{
    return bt_sched_queue_head_before(target->subject);
}

cl_int bt_wait(struct bt_node *node, enum bt_moment moment)
{
    cl_int status = node->status;
    if (status == CL_COMPLETE || (status < 0 && moment == BT_AT_END))
        return status;

    struct bt_latch latch = {0};
    struct alarm alarm = {.latch = &latch};
    bt_node_watch(node, &alarm.watcher, &alarm_at[moment], NULL);
    if (!node->queue) {
        bt_latch_sleep(&latch, BT_NEVER);
        return node->status;
    }
    /* A cancellation may end a command while those before it go on. */
    bool needs_earlier = moment == BT_AT_SETTLING && node->entry.order & BT_FOLLOWS_ALL;
    bt_run_or_wait(
        &latch, node->queue->executor, node->queue->may_spin,
        &(struct bt_wait_target){
            node->queue, needs_earlier ? any_before_the_command : the_command_itself, node});
    return node->status;
}

struct any {
    const struct bt_node_list *nodes;
    size_t index;
};

static bool any_has_ended(void *subject)
{
    struct any *any = subject;
    for (any->index = 0; any->index < any->nodes->count; any->index++)
        if (bt_node_has_ended(bt_node_at(any->nodes, any->index)))
            return true;
    return false;
}

static cl_int sleep_on_any(void *subject, uint64_t deadline)
{
    const struct bt_node_list *nodes = ((struct any *)subject)->nodes;
    struct alarm few[16];
    struct alarm *alarms = nodes->count > BT_COUNT(few) ? malloc(nodes->count * sizeof *few) : few;
    if (!alarms)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_latch latch = {0};
    size_t set = 0;
    for (; set < nodes->count && !bt_latch_is_open(&latch); set++) {
        alarms[set].latch = &latch;
        bt_node_watch(bt_node_at(nodes, set), &alarms[set].watcher, &alarm_at[BT_AT_END], NULL);
    }
    bt_latch_sleep(&latch, deadline);
    while (set--)
        bt_node_unwatch(bt_node_at(nodes, set), &alarms[set].watcher);

    if (alarms != few)
        free(alarms);
    return any_has_ended(subject) ? CL_SUCCESS : CL_TIMEOUT_EXT;
}

/* Returns the executor of one of the commands, and flushes the others. None of their queues may
 * object to spinning. */
static struct bt_executor *executor_of_any(const struct bt_node_list *nodes, bool *may_spin)
{
    struct bt_executor *executor = NULL;
    *may_spin = true;
    for (size_t i = 0; i < nodes->count; i++) {
        const struct bt_sched_queue *queue = bt_node_at(nodes, i)->queue;
        if (!queue)
            continue;
        if (executor && executor != queue->executor)
            bt_executor_flush(executor);
        executor = queue->executor;
        *may_spin &= queue->may_spin;
    }
    return executor;
}

cl_int bt_wait_any(const struct bt_node_list *nodes, uint64_t deadline, size_t *index)
{
    static const struct bt_waiting waiting = {any_has_ended, sleep_on_any, .may_work = false};
    struct any any = {.nodes = nodes};
    cl_int err = CL_SUCCESS;
    if (!any_has_ended(&any)) {
        bool may_spin;
        struct bt_executor *executor = executor_of_any(nodes, &may_spin);
        err = bt_wait_until(&waiting, &any, executor, may_spin, deadline);
    }
    *index = any.index;
    return err;
}
