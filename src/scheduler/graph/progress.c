#include "scheduler/graph/progress.h"

#include "scheduler/graph/executor.h"

static uint64_t units_done(struct bt_node *node)
{
    cl_int status = node->status;
    if (status == CL_COMPLETE)
        return node->units;
    bool can_ask = status == CL_RUNNING && node->executor->ops->progress;
    return bt_node_raise_progress(node, can_ask ? node->executor->ops->progress(node) : 0);
}

struct bt_progress bt_node_progress(struct bt_node *node)
{
    if (!(bt_node_flags(node) & BT_WORK_COUNTS_UNITS))
        return (struct bt_progress){node->status == CL_COMPLETE, 1};

    struct bt_progress progress = {units_done(node), node->units};
    if (node->work->restate_progress)
        node->work->restate_progress(node->payload, &progress.done, &progress.total);
    return progress;
}
