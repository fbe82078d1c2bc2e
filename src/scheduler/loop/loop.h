/* The one thread that waits for the outside world, in a private libev loop. */
#pragma once

#include "scheduler/loop/job.h"

#include <CL/cl.h>
#include <ev.h>

/* Starts the thread unless it runs already. A forked child begins without one, and without any of
 * its parent's jobs and watchers. */
cl_int bt_loop_start(void);

/* Runs the job on the loop's thread, which must have started. Jobs run in order, and must not
 * block. */
void bt_loop_post(struct bt_job *job);

/* A descriptor that the loop watches for as long as the process lives. */
struct bt_source {
    int (*open)(void);      /* makes the descriptor, or returns -1 */
    void (*on_ready)(void); /* on the loop's thread, while the descriptor is readable */
    int fd;
    bool is_open;
    struct bt_job adoption;
    ev_io watcher;
};

/* For `open`: a timerfd on the scheduler's clock. */
int bt_open_alarm(void);

/* Opens the source and has it watched, unless that has been done. Its owner locks it. */
cl_int bt_source_open(struct bt_source *source);

/* Closes the source in a forked child, which must not disturb its parent's. */
void bt_source_forget(struct bt_source *source);
