/* How an executor tells the graph about a command that it was handed. Any thread may. The executor
 * may use the command until its start is refused, its end is reported, or it is recalled. */
#pragma once

#include "scheduler/graph/node.h"

struct bt_outcome {
    /* CL_COMPLETE if it ran whole, even though it was interrupted; CL_CANCELLED_EXT if it was cut
     * short; otherwise an error, which is a fault. */
    cl_int status;
    uint64_t done;           /* units, unless it completed */
    uint64_t started, ended; /* on the clock of bt_now(), if the command is `timed` */
};

/* False if the command was cancelled first, which never happens to an executor that keeps order.
 * The executor may hold its own locks. */
bool bt_report_start(struct bt_node *command);

/* The command touches no memory any more. All that follows from its end happens inside this call,
 * calls of `submit` and `recall` included, so hold no lock. */
void bt_report_end(struct bt_node *command, struct bt_outcome outcome);
