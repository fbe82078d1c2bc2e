/* From a kernel and a range to a command. */
#pragma once

#include "core/program/kernel.h"
#include "core/queue/command.h"

/* Unused dimensions have sizes of 1 and an offset of 0. */
struct bt_range {
    uint32_t dimensions, local_size[3];
    uint64_t global_size[3], offset[3];
};

/* Fills in the local size of a range that is not empty. With `for_application`, it is one that the
 * application could have passed itself. */
void bt_choose_local_size(const struct bt_routine *routine, cl_device_id device,
                          bool for_application, struct bt_range *range);

/* Everything is validated, and the range is not empty. Captures the arguments, and may change the
 * local size where the kernel cannot tell. */
cl_int bt_launch_kernel(const struct bt_enqueue *enqueue, cl_kernel kernel,
                        struct bt_routine *routine, struct bt_range *range);

/* The launch of an empty range: it needs no code, and has no work-groups to count. */
cl_int bt_launch_nothing(const struct bt_enqueue *enqueue, const struct bt_routine *routine);
