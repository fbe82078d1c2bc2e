/* An external event that completes once some nodes have all settled, and that nothing cancels. */
#pragma once

#include "scheduler/graph/wait.h"

/* For a new external event, which is not shared yet. It retains the nodes until it ends or goes. */
cl_int bt_complete_when_settled(struct bt_node *event, const struct bt_node_list *nodes);
