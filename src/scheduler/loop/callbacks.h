/* The threads that call the application back, so that slow code stalls neither workers nor timers.
 *
 * Jobs start in order, one after the other, unless one is slow: then the next starts beside it.
 */
#pragma once

#include "scheduler/loop/job.h"

#include <CL/cl.h>

/* Makes sure that there is a thread. Call it where a callback is registered, which can fail. */
cl_int bt_callbacks_start(void);

/* Runs the job soon, with no lock held. Never blocks, and may be called under any lock. */
void bt_callbacks_post(struct bt_job *job);
