/* Blocking. A waiting thread may spin for some microseconds, then sleeps. Only one that waits
 * without a deadline for particular commands may run some of them: see helping.h. */
#pragma once

#include "scheduler/graph/node.h"

/* Opened once, for one waiting thread, which may free it as soon as it is open. Starts as {0}. */
struct bt_latch {
    atomic_uint word;
};

void bt_latch_open(struct bt_latch *latch);
void bt_latch_wait(struct bt_latch *latch, bool may_spin);

/* Gives up after a few microseconds, or at once if no processor is free. */
bool bt_spin_briefly(bool (*is_over)(void *subject), void *subject);

/* The two halves of every wait. */
struct bt_waiting {
    bool (*is_over)(void *subject);

    /* Returns CL_SUCCESS when the wait is over, CL_TIMEOUT_EXT, or an error. */
    cl_int (*sleep)(void *subject, uint64_t deadline);
};

cl_int bt_wait_until(const struct bt_waiting *waiting, void *subject, bool may_spin,
                     uint64_t deadline);

/* Waits until the node is BT_AT_END or BT_AT_SETTLING, and returns its status. */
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
