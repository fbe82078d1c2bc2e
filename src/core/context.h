/* A context: some devices, and where its errors are explained. */
#pragma once

#include "core/destructor.h"
#include "core/device.h"

typedef void bt_notify_fn(const char *message, const void *details, size_t details_size,
                          void *user_data);

struct _cl_context {
    struct bt_object object;

    /* Immutable. */
    cl_uint device_count;
    cl_device_id *devices; /* retained; none is there twice */
    size_t property_count; /* with the terminator; 0 if the list was NULL */
    cl_context_properties *properties;
    bt_notify_fn *notify;
    void *notify_data;

    /* The places where a buffer can be: the host's memory, and that of each device with its own. */
    unsigned memory_count;
    cl_device_id memories[BT_MAX_ROOT_DEVICES];

    /* The highest of the devices' limits. A device's own are met only at an enqueue there. */
    cl_device_svm_capabilities svm_capabilities;
    cl_ulong max_allocation;
    struct bt_image_limits image_limits;

    struct bt_destructors destructors;
    struct bt_link queues; /* under the lock in queue.c */

    void *allocations; /* a search tree; it and these two are written under allocation.c's lock */
    atomic_uint unified_count;
    atomic_bool has_unpinned;
};

/* Copies the lists. Returns NULL if memory ran out. */
cl_context bt_context_new(const cl_device_id *devices, cl_uint device_count,
                          const cl_context_properties *properties, size_t property_count,
                          bt_notify_fn *notify, void *notify_data);

bool bt_context_has_device(cl_context context, cl_device_id device);

enum { BT_HOST_MEMORY = 0 };

/* The index in `memories` of the one that a device of the context works in. */
static inline unsigned bt_memory_index(cl_context context, cl_device_id device)
{
    unsigned index = context->memory_count - 1;
    while (index != BT_HOST_MEMORY && context->memories[index] != device->root)
        index--;
    return index;
}

/* Explains `error` to the context's callback and to BATON_LOG, and returns it:
 *
 *     return bt_fail(context, CL_INVALID_KERNEL_ARGS, "argument %u of kernel %s is not set", ...);
 *
 * `context` may be NULL. Allocates nothing. Call it with no lock held. */
cl_int bt_fail(cl_context context, cl_int error, const char *format, ...) BT_PRINTF(3);
