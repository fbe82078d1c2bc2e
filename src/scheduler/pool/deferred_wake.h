/* Saves waking a worker for an inline command that its submitter is about to wait for, and run.
 *
 * A queue whose last few such commands were each waited for at once has its next one deferred: kept
 * from the workers until some thread waits for any of the pool's commands, or an alarm goes off.
 *
 * (13) At most one task is deferred. Whoever takes it out runs it or hands it to a worker. While it
 *      is there, the alarm is set.
 */
#pragma once

#include "scheduler/graph/queue.h"
#include "scheduler/pool/task.h"

/* For a task that a sleeping worker would be woken for. Returns whether it took it. */
bool bt_defer_wake(struct bt_task *task);

/* Whether the alarm is set. */
bool bt_wake_is_deferred(void);

/* Takes the command's task if that is the one. The alarm stays set for its successor, so the
 * caller must go on to bt_flush_deferred_wake(). */
bool bt_take_deferred(struct bt_node *command);

/* For a thread that is about to wait, or has asked for work to start. */
void bt_flush_deferred_wake(void);

/* A thread that may run the queue's commands has begun to wait for them. */
void bt_note_wait(struct bt_sched_queue *queue);
