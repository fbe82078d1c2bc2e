/* How ends spread through the graph.
 *
 * One node's end can fail, unblock or settle others without limit. Those consequences are collected
 * in a worklist, on the stack of the thread that caused them, which works it off iteratively.
 */
#pragma once

#include "scheduler/graph/node.h"

struct bt_worker;

/* A consequence that is not about one node. */
struct bt_step {
    struct bt_chain chain;
    void (*run)(struct bt_step *step, struct bt_worklist *worklist);
};

/* Starts as {0}. Its lists are served in this order, so that whatever an end cancels or fails is
 * stopped before anything that it unblocks can start. */
struct bt_worklist {
    struct bt_fifo steps, ending, unblocked;
    struct bt_worker *worker; /* the calling thread, if that is a worker between commands */

    uint64_t
        time; /* of the last end or submission in this worklist, if that was timed; otherwise 0 */

    /* Optional: a command whose `release_resources` the worker will call. The worklist clears this
     * to accept. */
    struct bt_node *postponable;
};

/* Leaves the worklist empty. No lock may be held. */
void bt_worklist_run(struct bt_worklist *worklist);

/* Claims the end of a node that is in phase `from`, and leaves the rest to the worklist. */
bool bt_node_claim_end(struct bt_node *node, enum bt_phase from, cl_int status,
                       struct bt_worklist *worklist);

/* Takes one from `blockers`. */
void bt_node_unblock(struct bt_node *node, struct bt_worklist *worklist);

enum bt_edge_kind {
    BT_ORDER_EDGE,
    BT_WAIT_EDGE, /* also carries failure, as a wait list does */
    BT_PART_EDGE, /* from a part of the command, whose failure is the command's own */
};

/* Makes `source` block a command that is BUILDING. */
void bt_node_add_edge(struct bt_node *command, struct bt_node *source, enum bt_edge_kind kind,
                      struct bt_worklist *worklist);

/* A worker may run units of a command between entering, if that succeeds, and leaving. The last to
 * leave a command that is done or stopped ends it. */
bool bt_node_enter(struct bt_node *node, uint64_t now);
uint64_t bt_node_run(struct bt_node *node, struct bt_chunk *chunk); /* returns the units done */
void bt_node_leave(struct bt_node *node, uint64_t units_done, uint64_t now,
                   struct bt_worklist *worklist);

/* Under the node's lock: ends a started command if it is over and no worker is in it. */
void bt_node_end_if_over(struct bt_node *node, struct bt_worklist *worklist);
