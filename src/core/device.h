/* The platform, its devices, and the sub-devices that are split from those. */
#pragma once

#include "core/object.h"
#include "devices/device.h"

enum { BT_MAX_ROOT_DEVICES = 32 };

struct _cl_platform_id {
    struct bt_object object;
};

extern struct _cl_platform_id bt_platform;

/* Immutable. A root device is never destroyed. */
struct _cl_device_id {
    struct bt_object object;
    struct bt_device device;
    cl_device_id root;   /* itself, if it has no parent */
    cl_device_id parent; /* retained; may be NULL */
    size_t partition_length;
    cl_device_partition_property *partition; /* how it was split from its parent */
};

struct bt_device_search {
    cl_device_type types;
    cl_uint capacity; /* only so many are opened */
    cl_device_id *devices;
    bool counts_all;   /* otherwise it may stop at the capacity */
    bool may_estimate; /* with a capacity of 0: the count may be too high, and starts no driver */
};

/* Finds root devices, in the order of BATON_DEVICES. The first of all is the default one. */
cl_int bt_find_devices(const struct bt_device_search *search, cl_uint *count);

/* The CPU, which is open whenever any device is. */
cl_device_id bt_host_device(void);

/* For the runtime's own copies to and from a root device with memory of its own. */
struct bt_sched_queue *bt_migration_queue(cl_device_id root);

/* Copies `units` and `partition`. Returns NULL if memory ran out. */
cl_device_id bt_sub_device_new(cl_device_id parent, const unsigned *units, unsigned unit_count,
                               const cl_device_partition_property *partition,
                               size_t partition_length);

static inline const struct bt_limits *bt_limits_of(cl_device_id device)
{
    return &device->device.description->limits;
}

/* Why it can do no more work; or NULL. */
static inline const char *bt_failure_of(cl_device_id device)
{
    return device->device.kind->failure ? device->device.kind->failure(&device->device) : NULL;
}

/* The device itself, if it has the work; otherwise the host. */
static inline cl_device_id bt_device_for(cl_device_id device, const struct bt_work *work)
{
    return work ? device : bt_host_device();
}

static inline bool bt_allocate_on(cl_device_id device, struct bt_storage *storage, size_t size,
                                  size_t alignment)
{
    return device->device.kind->allocate(&device->device, storage, size, alignment);
}

/* The storage may be empty, or the application's. */
static inline void bt_free_on(cl_device_id device, struct bt_storage *storage)
{
    if (storage->owner)
        storage->owner->free(storage->owner);
    else if (storage->block)
        device->device.kind->free(&device->device, storage);
}
