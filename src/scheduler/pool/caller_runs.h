/* A thread that must wait for a light command runs it, if no worker is about to and nothing
 * more urgent waits.
 *
 * A light command is one slice that needs little stack and no scratch memory, so the thread needs
 * nothing of a worker's. It takes the command's share, as a worker would.
 */
#pragma once

#include "scheduler/graph/wait.h"

struct bt_errand {
    struct bt_lane *lane;

    /* A command of the lane that the wait cannot end without, retained; or NULL. */
    struct bt_node *(*next)(const struct bt_errand *errand);
    void *subject;
};

/* Watches for a moment, if a worker has the lane's work in hand. Returns whether it is over. */
bool bt_leave_to_workers(struct bt_lane *lane, bool (*is_over)(void *), void *subject);

/* Waits for the latch to open. */
void bt_help_until(struct bt_latch *latch, const struct bt_errand *errand);
