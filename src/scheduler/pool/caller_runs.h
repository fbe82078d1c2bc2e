/* A thread that must wait for an inline command runs it, if no worker is about to and nothing
 * more urgent waits.
 *
 * An inline command is one chunk that needs little stack and no scratch memory, so the thread needs
 * nothing of a worker's. It takes the command's task, as a worker would.
 */
#pragma once

#include "scheduler/graph/wait.h"

struct bt_wait_target {
    struct bt_sched_queue *queue;

    /* A command of the queue that the wait cannot end without, retained; or NULL. */
    struct bt_node *(*next)(const struct bt_wait_target *target);
    void *subject;
};

/* Watches for a moment, if a worker has the queue's work in hand. Returns whether it is over. */
bool bt_leave_to_workers(struct bt_sched_queue *queue, bool (*is_over)(void *), void *subject);

/* Waits for the latch to open. */
void bt_run_or_wait(struct bt_latch *latch, const struct bt_wait_target *target);
