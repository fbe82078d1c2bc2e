/* Edges: a command's waits for particular nodes. */
#pragma once

#include "scheduler/graph/worklist.h"

enum bt_edge_kind {
    BT_ORDER_EDGE,
    BT_WAIT_EDGE, /* also carries failure, as a wait list does */
    BT_PART_EDGE, /* from a part of the command, whose failure is the command's own */
};

/* Makes `source` block a command that is BUILDING. */
void bt_node_add_edge(struct bt_node *command, struct bt_node *source, enum bt_edge_kind kind,
                      struct bt_worklist *worklist);

/* Makes the command `source` block one that was about to go to its executor, until `source` has
 * settled: even in a pipeline, it is an obstacle that long. */
void bt_node_block_again(struct bt_node *command, struct bt_edge *edge, struct bt_node *source,
                         enum bt_edge_kind kind, struct bt_worklist *worklist);

/* Ends a command that has not been handed over, with a failure of its own. */
void bt_node_fault(struct bt_node *command, cl_int status, struct bt_worklist *worklist);

/* For a command that is ending. External events do not delay settling, so it stops waiting for
 * them. */
void bt_node_leave_external_events(struct bt_node *node, struct bt_worklist *worklist);

/* Under the lock of a command that has been admitted to a pipeline: it ceases to be an obstacle to
 * the targets of its edges that can follow it there. */
void bt_node_clear_edges(struct bt_node *source, struct bt_worklist *worklist);
