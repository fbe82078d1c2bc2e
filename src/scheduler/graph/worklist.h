/* One node's end can fail, unblock or settle others without limit. Those consequences are collected
 * in a worklist, on the stack of the thread that caused them, and graph.c works it off in a loop.
 * The functions here only add to it, so they may be called under any lock. */
#pragma once

#include "scheduler/graph/node.h"

struct bt_executor_ops;

/* A consequence that is not about one node. */
struct bt_step {
    struct bt_chain chain;
    void (*run)(struct bt_step *step, struct bt_worklist *worklist);
};

/* Starts as {0}. Its lists are served in this order, so that whatever an end cancels or fails is
 * stopped before anything that it unblocks can start. The last two are for pipelines. */
struct bt_worklist {
    struct bt_fifo steps, ending, unblocked, retiring, eligible;
    uint64_t time; /* of the last end or submission here, if that was timed; otherwise 0 */

    /* Optional, for an executor's own thread: executors with these `ops` get `local` in `submit`.
     */
    const struct bt_executor_ops *ops;
    void *local;

    /* Optional: a command whose `release_resources` that thread offers to call later. The worklist
     * clears this to accept. */
    struct bt_node *postponable;
};

/* Claims the end of a node that is in phase `from`, and leaves the rest to the worklist. */
static inline bool bt_node_claim_end(struct bt_node *node, enum bt_phase from, cl_int status,
                                     struct bt_worklist *worklist)
{
    if (!bt_node_advance(node, from, BT_ENDING))
        return false;
    /* The worklist needs a reference. A command's own lasts until it settles, which for all that
     * anyone else can tell is not before its status has been published. */
    if (!node->queue)
        bt_node_retain(node);
    node->outcome = status;
    bt_fifo_push(&worklist->ending, &node->ending);
    return true;
}

static inline void bt_node_unblock(struct bt_node *node, struct bt_worklist *worklist)
{
    unsigned before = atomic_fetch_sub(&node->blockers, 1);
    assert(before > 0);
    if (before == 1)
        bt_fifo_push(&worklist->unblocked, &node->unblocked);
}

/* For a pipelined command that still has the blocker in question, which keeps it alive. */
static inline void bt_node_clear_obstacle(struct bt_node *node, struct bt_worklist *worklist)
{
    if (atomic_fetch_sub(&node->pipelined.obstacles, 1) != 1)
        return;
    bt_node_retain(node);
    bt_fifo_push(&worklist->eligible, &node->pipelined.eligible);
}

/* Whether a pipelined command may be handed over behind `earlier`, without waiting for it. */
static inline bool bt_node_can_follow(const struct bt_node *node, const struct bt_node *earlier)
{
    return earlier->is_pipelined && earlier->executor == node->executor &&
           earlier->pipelined.is_admitted;
}
