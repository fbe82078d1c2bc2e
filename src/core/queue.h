/* Command queues. */
#pragma once

#include "core/object.h"

struct bt_lane;
struct bt_event_pool;

struct _cl_command_queue {
    struct bt_object object;
    cl_context context;  /* held */
    cl_device_id device; /* held */
    _Atomic cl_command_queue_properties properties;
    struct bt_lane *lane;
    struct bt_event_pool *pool;
};
