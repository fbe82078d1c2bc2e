/* Workers count in their own run queues, so that no cache line is written by all for each chunk. */
#include "scheduler/graph/progress.h"

#include "scheduler/pool/run_queue.h"

/* Units move from the run queues to the node, so reading in this order may miss some but counts
 * none twice. */
static uint64_t units_done(struct bt_node *node)
{
    bool running = node->status == CL_RUNNING;
    uint64_t done = node->done;
    for (unsigned i = 0; running && i < node->queue->group->size; i++)
        done += bt_run_queue_progress(&node->queue->group->run_queues[i], node);
    return done;
}

struct bt_progress bt_node_progress(struct bt_node *node)
{
    if (!(bt_node_flags(node) & BT_WORK_COUNTS_UNITS))
        return (struct bt_progress){node->status == CL_COMPLETE, 1};

    uint64_t done = units_done(node), reported = node->reported;
    while (reported < done && !atomic_compare_exchange_weak(&node->reported, &reported, done))
        ;
    struct bt_progress progress = {BT_MAX(done, reported), node->units};
    if (node->work->restate_progress)
        node->work->restate_progress(node->payload, &progress.done, &progress.total);
    return progress;
}
