/* External events: nodes of the graph that run nothing, and that their owner ends. Commands wait
 * for one as they do for a user event. */
#pragma once

#include "scheduler/graph/node.h"

/* Returns an external event with one reference, or NULL. */
struct bt_node *bt_external_new(void);

/* Ends an external event with CL_COMPLETE or a negative status; false if it had ended. Commands
 * that fail with it are finished inside this call, so hold no lock that their `finish` or the
 * release of their objects takes. Whoever sees the status also sees what was written before this
 * call. */
bool bt_external_end(struct bt_node *external, cl_int status);
