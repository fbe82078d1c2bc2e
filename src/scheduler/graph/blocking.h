/* Beneath every wait: tell the executor, perhaps spin for some microseconds, and then sleep. Where
 * `executor` is NULL, the wait is for no command, and does not spin. */
#pragma once

#include "scheduler/graph/executor.h"

/* The two halves of a wait. */
struct bt_waiting {
    bool (*is_over)(void *subject);

    /* Returns CL_SUCCESS when the wait is over, CL_TIMEOUT_EXT, or an error. */
    cl_int (*sleep)(void *subject, uint64_t deadline);
    bool may_work; /* the thread has nothing else to look out for */
};

cl_int bt_wait_until(const struct bt_waiting *waiting, void *subject, struct bt_executor *executor,
                     bool may_spin, uint64_t deadline);

/* Gives up after a few microseconds, or at once if no processor is free. */
bool bt_spin_briefly(struct bt_executor *executor, bool (*is_over)(void *subject), void *subject);

/* Opened once, for one waiting thread, which may free it as soon as it is open. Starts as {0}. */
struct bt_latch {
    atomic_uint word;
};

void bt_latch_open(struct bt_latch *latch);
bool bt_latch_is_open(const struct bt_latch *latch);

/* Only sleeps. Returns CL_SUCCESS or CL_TIMEOUT_EXT. */
cl_int bt_latch_sleep(struct bt_latch *latch, uint64_t deadline);

/* Offers the thread to the executor for the commands of `target`, then waits for the latch. */
void bt_run_or_wait(struct bt_latch *latch, struct bt_executor *executor, bool may_spin,
                    const struct bt_wait_target *target);
