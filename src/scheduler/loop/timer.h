/* External events that complete at a time. */
#pragma once

#include "scheduler/graph/node.h"

/* Memory for the timer's use, which lasts as long as its external event. */
struct bt_timer {
    struct bt_node *external; /* not retained: an external event that nothing else refers to disarms
                                 its timer */
    size_t position;          /* in the heap; 0 when disarmed */
};

/* Takes over the `work` and `payload` of a new external event. */
cl_int bt_timer_arm(struct bt_timer *timer, struct bt_node *external, uint64_t deadline);
