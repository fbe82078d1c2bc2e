/* External events that complete at a time. */
#pragma once

#include "scheduler/graph/node.h"

/* Memory for the timer's use, which lasts as long as its event. */
struct bt_timer {
    struct bt_node *event; /* not retained: when nothing else refers to it, it is disarmed */
    size_t position;       /* in the heap; 0 when disarmed */
};

/* Takes over the `work` and `payload` of a new event. */
cl_int bt_timer_arm(struct bt_timer *timer, struct bt_node *event, uint64_t deadline);
