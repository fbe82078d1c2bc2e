/* The platform, its device, and the sub-devices that are split from that. */
#pragma once

#include "core/object.h"
#include "devices/device.h"

struct _cl_platform_id {
    struct bt_object object;
};

extern struct _cl_platform_id bt_platform;

/* Immutable. The root device is never destroyed. */
struct _cl_device_id {
    struct bt_object object;
    struct bt_device device;
    struct bt_worker_group *workers; /* the workers of its compute units */
    cl_device_id parent;             /* held; NULL for the root */
    size_t partition_length;
    cl_device_partition_property *partition; /* how it was split from its parent */
};

/* NULL if the machine could not be described. */
cl_device_id bt_root_device(void);

/* Copies `units` and `partition`. Returns NULL if memory ran out. */
cl_device_id bt_sub_device_new(cl_device_id parent, const unsigned *units, unsigned unit_count,
                               const cl_device_partition_property *partition,
                               size_t partition_length);
