/* Sets of nodes, from which those that have ended are delivered in order.
 *
 * (9) A set's descriptor is readable exactly while its ready list is not empty: both change
 *     together, under the set's lock.
 *
 * A set owns no references: its user keeps a node alive for as long as it is a member.
 */
#pragma once

#include "scheduler/graph/node.h"

struct bt_set {
    unsigned fork_epoch;

    struct bt_lock lock; /* guards the writing of everything below */
    struct bt_link pending, ready;
    atomic_uint size;
    atomic_uint has_ready; /* a futex */
    unsigned sleepers;
    int fd; /* -1 until someone asks for it */

    /* Those of the queue of the command that was added last. */
    _Atomic(struct bt_executor *) executor;
    atomic_bool may_spin;
};

struct bt_delivery {
    struct bt_node *node;
    void *user_data;
};

void bt_set_init(struct bt_set *set);

/* Hands every member to `drop`. Nothing else may be using the set. */
void bt_set_destroy(struct bt_set *set, void (*drop)(struct bt_node *node));

/* False in a forked child for its parent's sets. */
bool bt_set_usable(const struct bt_set *set);

/* CL_INVALID_OPERATION if the node is a member already. */
cl_int bt_set_add(struct bt_set *set, struct bt_node *node, void *user_data);

/* False if the node is not a member. */
bool bt_set_remove(struct bt_set *set, struct bt_node *node);

/* Takes the member that has been ready the longest; false if there is none by the deadline. */
bool bt_set_take(struct bt_set *set, uint64_t deadline, struct bt_delivery *delivery);

/* Returns -1 if descriptors have run out. */
int bt_set_descriptor(struct bt_set *set);

/* Returns the members that have not ended, retained, in a list to be freed; or NULL if memory ran
 * out. */
struct bt_node **bt_set_snapshot(struct bt_set *set, size_t *count);
