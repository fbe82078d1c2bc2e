/* Saves waking a worker for a light command that its submitter is about to wait for, and run.
 *
 * A lane whose last few such commands were each waited for at once has its next one parked: kept
 * from the workers until some thread waits for anything, or an alarm goes off.
 *
 * (13) At most one share is parked. Whoever takes it out runs it or hands it to a worker. While it
 *      is there, the alarm is set.
 */
#pragma once

#include "scheduler/graph/queue.h"

/* For a share that a sleeping worker would be woken for. Returns whether it took it. */
bool bt_park(struct bt_share *share);

/* Whether the alarm is set. */
bool bt_is_parking(void);

/* Takes the command's share if that is the one. The alarm stays set for its successor, so the
 * caller must go on to bt_unpark(). */
bool bt_take_parked(struct bt_node *command);

/* For a thread that is about to wait, or has asked for work to start. */
void bt_unpark(void);

/* A thread that may run the lane's commands has begun to wait for them. */
void bt_note_wait(struct bt_lane *lane);
