/* Waiting for nodes. */
#pragma once

#include "scheduler/graph/node.h"

/* Waits until the node is BT_AT_END or BT_AT_SETTLING, and returns its status. The thread may
 * run commands meanwhile, which one in bt_wait_any() never does. */
cl_int bt_wait(struct bt_node *node, enum bt_moment moment);

/* Nodes that lie `offset` bytes into the objects that `owners` points to. */
struct bt_node_list {
    void *const *owners;
    size_t count, offset;
};

static inline struct bt_node *bt_node_at(const struct bt_node_list *list, size_t index)
{
    return (struct bt_node *)((char *)list->owners[index] + list->offset);
}

/* Waits until any of the nodes has ended, and gives the lowest index of one that has. */
cl_int bt_wait_any(const struct bt_node_list *nodes, uint64_t deadline, size_t *index);
