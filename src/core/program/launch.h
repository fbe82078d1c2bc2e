/* From a kernel and a range to a command. */
#pragma once

#include "core/program/kernel.h"
#include "core/queue/command.h"

static inline bool bt_is_empty_range(const struct bt_range *range)
{
    return !range->global_size[0] || !range->global_size[1] || !range->global_size[2];
}

/* Everything is validated, and the range is not empty. Captures the arguments. */
cl_int bt_launch_kernel(const struct bt_enqueue *enqueue, cl_kernel kernel,
                        struct bt_device_kernel *on_device, const struct bt_range *range);

/* The launch of an empty range: it needs no code, and has no work-groups to count. */
cl_int bt_launch_nothing(const struct bt_enqueue *enqueue, const struct bt_routine *routine);
