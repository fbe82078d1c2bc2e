/* The one thread that waits for the outside world, in a private libev loop. */
#pragma once

#include "scheduler/job.h"

#include <CL/cl.h>

struct ev_loop;

/* Starts the thread unless it runs already. A forked child begins without one, and without any of
 * its parent's jobs and watchers. */
cl_int bt_loop_start(void);

/* Runs the job on the loop's thread, which must have started. Jobs run in order, and must not
 * block. */
void bt_loop_post(struct bt_job *job);

/* For jobs and watchers only: the loop on which they may start and stop libev watchers. */
struct ev_loop *bt_loop(void);
