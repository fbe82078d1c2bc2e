/* Cancelling, now or when something else completes. */
#pragma once

#include "scheduler/graph/queue.h"
#include "scheduler/graph/set.h"
#include "scheduler/graph/wait.h"

/* Cancels as one step. Nodes that had not started have ended when this returns. */
void bt_cancel(const struct bt_node_list *nodes);

/* These change nothing if they fail. With its queue, a command of BT_WORK_IS_MARKER is
 * cancelled only as it settles. */
cl_int bt_cancel_queue(struct bt_sched_queue *queue);
cl_int bt_cancel_set(struct bt_set *set);
cl_int bt_cancel_on(const struct bt_node_list *nodes, struct bt_node *cause);

/* For a queue that turns new commands away. It cannot fail, and leaves the ends to the worklist.
 * Returns one of the commands, retained, so that the queue does not go meanwhile; or NULL. */
struct bt_node *bt_cancel_closed_queue(struct bt_sched_queue *queue, struct bt_node *cause,
                                       struct bt_worklist *worklist);
