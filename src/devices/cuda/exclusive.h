/* Some calls of the driver wait until the whole GPU is idle, and meanwhile block every other
 * thread's launch: loading and unloading code, and freeing pinned or managed memory. Beside an
 * endless kernel, that could block the very thread that was going to cancel it.
 *
 * So they are jobs for one thread, which runs them only while no long launch is in flight. */
#pragma once

#include "util/list.h"

#include <pthread.h>

struct bt_exclusive_job {
    void (*run)(struct bt_exclusive_job *job);
    void (*finish)(struct bt_exclusive_job *job); /* later, once launches go on; may free it */
    bool is_awaited;
    struct bt_chain chain;
};

struct bt_exclusive {
    pthread_mutex_t lock; /* guards everything below; no other is taken under it */
    pthread_cond_t changed;
    struct bt_fifo jobs;
    bool is_awaited;   /* one of them is */
    bool is_running;   /* or about to be */
    unsigned launches; /* long ones in flight */
};

bool bt_exclusive_start(struct bt_exclusive *exclusive);
void bt_exclusive_add(struct bt_exclusive *exclusive, struct bt_exclusive_job *job);

/* Asks to put a long launch in flight; if not, ask again soon. While there are jobs, a stream that
 * `has_another` waits, at no loss. One without gives way to awaited jobs if it `can_wait`. */
bool bt_exclusive_admit_launch(struct bt_exclusive *exclusive, bool has_another, bool can_wait);
void bt_exclusive_retire_launch(struct bt_exclusive *exclusive);

/* Whether a job could start now. */
bool bt_exclusive_is_idle(struct bt_exclusive *exclusive);
