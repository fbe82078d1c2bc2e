/* A queue that is cancelled when something completes, and stays so.
 *
 * (17) Whether a command joins a cancelled queue is decided under the queue's `tail_lock`, from the
 *      cause's own status. So it is either turned away there, or in the list when that is
 * cancelled.
 */
#pragma once

#include "scheduler/graph/queue.h"

/* Replaces the queue's cause, which it retains. With NULL, which cannot fail, it has none; that
 * must be so when its memory goes. What the old cause has cancelled stays cancelled. */
cl_int bt_set_queue_trigger(struct bt_sched_queue *queue, struct bt_node *cause);
