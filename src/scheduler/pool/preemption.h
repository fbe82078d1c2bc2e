/* Giving way in the middle of a chunk. Its thread is suspended, and what stands for it in the run
 * queue is a task with an empty range, whose `first` is the thread's ticket. The units that it had
 * yet to claim stay with the thread, so that no more of them are begun while it waits. */
#pragma once

#include "scheduler/pool/execution.h"

/* The poll's `answer` will call the second, with all registers saved. */
void bt_init_poll(struct bt_poll *poll);
void bt_give_way(struct bt_poll *poll);

/* Uses up such a range. The caller's worker passes to the suspended thread, unless that has been
 * woken. */
void bt_resume(struct bt_pool_thread *self, struct bt_unit_range range);
