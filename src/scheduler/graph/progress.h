/* How far a node has come. */
#pragma once

#include "scheduler/graph/node.h"

struct bt_progress {
    uint64_t done, total;
};

/* `done` never falls from one call to the next. */
struct bt_progress bt_node_progress(struct bt_node *node);
