/* Gates that complete when a file descriptor is ready. */
#pragma once

#include "scheduler/graph/node.h"

/* Memory for the watch's use, which lasts as long as its gate. */
struct bt_descriptor_watch {
    struct bt_node *gate; /* not retained: a gate that nothing else refers to ends its watch */
    int duplicate;
};

/* Takes over the `work` and `payload` of a new gate. `events` are those of poll(). Returns
 * CL_INVALID_VALUE if poll() calls the descriptor invalid. */
cl_int bt_descriptor_watch(struct bt_descriptor_watch *watch, struct bt_node *gate, int fd,
                           short events);
