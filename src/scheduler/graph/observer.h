/* What a tracer needs to know that watching nodes does not tell. */
#pragma once

#include "scheduler/graph/node.h"

struct bt_observer {
    /* The calling thread has run some units of a command, and is about to leave it. */
    void (*ran)(struct bt_node *command, uint64_t began, uint64_t units);

    /* A node is about to be cancelled: because of a trigger, with its whole queue, or by itself. */
    void (*cancels)(struct bt_node *node, struct bt_node *trigger, bool with_queue);
};

/* NULL, or set before there is any node. */
extern const struct bt_observer *bt_observer;
