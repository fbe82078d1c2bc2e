/* External events that complete when a file descriptor is ready. */
#pragma once

#include "scheduler/graph/node.h"

/* Memory for the watch's use, which lasts as long as its event. */
struct bt_descriptor_watch {
    struct bt_node *event; /* not retained: when nothing else refers to it, it is unwatched */
    int duplicate;
};

/* Takes over the `work` and `payload` of a new event. `events` are those of poll().
 * Returns CL_INVALID_VALUE if poll() calls the descriptor invalid. */
cl_int bt_descriptor_watch(struct bt_descriptor_watch *watch, struct bt_node *event, int fd,
                           short events);
