/* External events that complete when a file descriptor is ready. */
#pragma once

#include "scheduler/graph/node.h"

/* Memory for the watch's use, which lasts as long as its external event. */
struct bt_descriptor_watch {
    struct bt_node
        *external; /* not retained: an external event that nothing else refers to ends its watch */
    int duplicate;
};

/* Takes over the `work` and `payload` of a new external event. `events` are those of poll().
 * Returns CL_INVALID_VALUE if poll() calls the descriptor invalid. */
cl_int bt_descriptor_watch(struct bt_descriptor_watch *watch, struct bt_node *external, int fd,
                           short events);
