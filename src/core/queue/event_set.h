/* Event sets. A set owns one of the application's references to each of its members. */
#pragma once

#include "core/object.h"
#include "scheduler/graph/set.h"

struct _cl_event_set_ext {
    struct bt_object object;
    struct bt_set members;
};

/* Returns NULL if memory ran out. */
cl_event_set_ext bt_event_set_new(void);

cl_int bt_event_set_add(cl_event_set_ext set, cl_event event, void *user_data);

/* False if the event is not a member. */
bool bt_event_set_remove(cl_event_set_ext set, cl_event event);

/* Returns how many it delivered: 0 only after the deadline. */
cl_uint bt_event_set_wait(cl_event_set_ext set, uint64_t deadline, cl_uint capacity,
                          cl_event_completion_ext *completions);
