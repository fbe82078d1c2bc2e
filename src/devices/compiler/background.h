/* Threads that wait for the compiler, so that the application need not. They exist only while
 * there are tasks. */
#pragma once

#include "util/common.h"

#include <pthread.h>

enum bt_urgency {
    BT_SPECULATIVE, /* may never be needed, and does not start at once */
    BT_WORTHWHILE,  /* will make something faster */
    BT_AWAITED,
};

/* Embedded in its owner's memory. `run` is called with no lock held, and may free it. */
struct bt_background_task {
    void (*run)(struct bt_background_task *task);
    enum bt_urgency urgency;
    uint64_t added; /* when */
    struct bt_background_task *next;
};

/* One lock guards the tasks, and the state of all programs and their code. A fork takes it too, so
 * the child finds all of that consistent, though no task of the parent's will run there. Nothing
 * blocks under it, and a launch whose code is loaded never takes it. */
void bt_lock_programs(void);
void bt_unlock_programs(void);
void bt_wait_for_programs(pthread_cond_t *changed); /* unlocks meanwhile */

/* These need the lock. The first fails if there is no thread and none can be started. */
bool bt_background_add(struct bt_background_task *task, enum bt_urgency urgency);
void bt_background_hurry(struct bt_background_task *task, enum bt_urgency urgency);
bool bt_background_withdraw(struct bt_background_task *task); /* false once it has started */

/* Called once, before there is any task. It starts no thread yet. */
void bt_background_start(unsigned processors);

/* How many tasks may run at a time. */
unsigned bt_background_limit(void);
