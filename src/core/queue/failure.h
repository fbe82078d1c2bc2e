/* Tells the application of commands that failed by themselves, where their events do not.
 *
 * Such a failure is *unseen* until the application has read the event's status or waited for it,
 * and *lost* if it is unseen and the application has no reference to the event. A queue reports all
 * its unseen failures as one error, once.
 */
#pragma once

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A queue's. Starts as {0}, and is written under a lock of failure.c. */
struct bt_failures {
    atomic_int error; /* CL_SUCCESS while none is unseen */
    unsigned kept;    /* the unseen ones that are not lost */
    unsigned reports; /* an event is one of those if its `unseen_failure` is one more than this */
    bool has_lost;
};

/* For a command that is about to end with `status`. */
void bt_failure_note(cl_event command, cl_int status);

/* For an event whose `unseen_failure` is set. */
void bt_failure_resolve(cl_event command, bool is_lost);

/* Returns the error of the queue's unseen failures, if there are any, and forgets them. With
 * `only_if_lost` it leaves them alone while the application can still find each by its event. */
cl_int bt_failure_report(cl_command_queue queue, bool only_if_lost);
