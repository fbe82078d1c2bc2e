/* The pool's part of a command: its tasks, and the workers that are in it. */
#pragma once

#include "scheduler/graph/worklist.h"
#include "scheduler/pool/work.h"

#include <stdlib.h>

/* Units of a command that wait for a worker. A task owns a reference to its node. */
struct bt_task {
    struct bt_chain chain;
    struct bt_node *node;
};

/* What a worker left of a range. It comes from malloc(). */
struct bt_partial_task {
    struct bt_task task;
    uint64_t first, end;
};

/* Units that a worker has taken, and the reference to their node that came with them. */
struct bt_unit_range {
    struct bt_node *node;
    uint64_t first, end;
};

/* A node's `executor_state`. The node's lock guards the writing of the counts. */
struct bt_pool_state {
    struct bt_task task;   /* for all the units */
    _Atomic uint64_t done; /* units that those who left had finished */
    atomic_uint runners;   /* threads that have entered and not left */
    atomic_uint suspended; /* those of them that have been pre-empted */
};

_Static_assert(sizeof(struct bt_pool_state) <= BT_EXECUTOR_STATE_SIZE, "it must fit a node");

static inline struct bt_pool_state *bt_pool_state(const struct bt_node *node)
{
    return (struct bt_pool_state *)node->executor_state;
}

static inline const struct bt_pool_work *bt_pool_work(const struct bt_node *node)
{
    return BT_CONTAINER_OF(node->work, const struct bt_pool_work, base);
}

static inline uint64_t bt_grain(const struct bt_node *node)
{
    return BT_MAX(bt_pool_work(node)->grain, 1);
}

/* See preemption.h. */
static inline bool bt_is_suspension(struct bt_unit_range range)
{
    return range.first == range.end;
}

/* How many workers a command has; roughly, since it takes no lock. */
static inline unsigned bt_workers_in(const struct bt_node *node)
{
    unsigned runners = BT_LOAD_RELAXED(&bt_pool_state(node)->runners);
    unsigned suspended = BT_LOAD_RELAXED(&bt_pool_state(node)->suspended);
    return runners - BT_MIN(suspended, runners);
}

/* Uses up the task. */
static inline struct bt_unit_range bt_task_to_range(struct bt_task *task)
{
    struct bt_node *node = task->node;
    if (task == &bt_pool_state(node)->task)
        return (struct bt_unit_range){node, 0, node->units};

    struct bt_partial_task *partial = BT_CONTAINER_OF(task, struct bt_partial_task, task);
    struct bt_unit_range range = {node, partial->first, partial->end};
    free(partial);
    return range;
}

/* A thread may run units of a command between entering, if that succeeds, and leaving. The last to
 * leave a command that is done or stopped ends it, or submits its next stage. */
bool bt_node_enter(struct bt_node *node, uint64_t now);
uint64_t bt_node_run(struct bt_node *node, struct bt_chunk *chunk); /* returns the units done */
void bt_node_leave(struct bt_node *node, uint64_t units_done, uint64_t now,
                   struct bt_worklist *worklist);

/* For a thread that stays in the command, but gives up its worker. */
void bt_node_suspend(struct bt_node *node, uint64_t units_done);

/* Ends a stopped command that no thread is in, because it has been pre-empted. */
void bt_node_end_if_idle(struct bt_node *node, struct bt_worklist *worklist);
