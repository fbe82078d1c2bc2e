/* How commands join the graph, and how ends spread through it. */
#pragma once

#include "scheduler/graph/edge.h"
#include "scheduler/graph/queue.h"

/* A command is submitted in three steps, with one worklist: bt_node_prepare(); bt_node_add_edge()
 * for whatever it waits for; and bt_node_submit(), which needs room for one more edge unless the
 * command follows all. The caller's reference stays the caller's.
 *
 * An internal command, which is to have no place in an application's order, is BT_UNORDERED in a
 * queue that the runtime keeps for such. */
void bt_node_prepare(struct bt_node *command, struct bt_sched_queue *queue);
void bt_node_submit(struct bt_node *command, enum bt_order order, struct bt_worklist *worklist);

/* Leaves the worklist empty. No lock may be held. */
void bt_worklist_run(struct bt_worklist *worklist);
