/* All that the layers above know of a device. CONTRIBUTING.md says how to add a kind. */
#pragma once

#include "abi/image.h"
#include "scheduler/graph/queue.h"

#include <CL/cl_ext.h>

struct bt_device;
struct bt_program_ops;
struct bt_replay_ops;

/* In pixels, and in layers. */
struct bt_image_limits {
    size_t extent_2d, extent_3d, layers, buffer_pixels;
};

struct bt_limits {
    cl_ulong memory_size, max_allocation;
    cl_ulong local_memory_size, constant_buffer_size;
    size_t group_size;  /* in all, and along x and y */
    size_t group_depth; /* along z */
    size_t sub_group_size, min_sub_group_size, max_sub_group_size;
    size_t parameter_size, program_variable_size, printf_buffer_size;
    cl_uint constant_args, image_args, sampler_args;
    struct bt_image_limits images;
};

enum {
    BT_UNIFIED_CONCURRENT = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                            CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                            CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL,
    BT_UNIFIED_COHERENT =
        BT_UNIFIED_CONCURRENT | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
};

struct bt_device_description {
    char name[128], vendor[64];
    cl_uint vendor_id;
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    cl_uint clock_mhz;
    cl_uint vector_bytes;
    bool fused_multiply_add;
    cl_ulong cache_size;
    cl_uint cache_line;
    cl_device_local_mem_type local_memory_type;
    cl_device_svm_capabilities svm;
    cl_device_unified_shared_memory_capabilities_intel unified_memory; /* host and shared */
    struct bt_limits limits;
};

enum { BT_PAGE_SIZE = 4 << 10, BT_MAX_STORAGE_ALIGNMENT = 2 << 20 };

/* Frees a storage in place of its allocator, perhaps later. */
struct bt_storage_owner {
    void (*free)(struct bt_storage_owner *owner);
};

/* Memory that a device allocated. */
struct bt_storage {
    char *address;
    void *block; /* this and the next are the allocator's; NULL if there is no storage */
    size_t block_size;
    struct bt_storage_owner *owner; /* optional */
};

/* Handles by which kernels have hardware filter an image. */
struct bt_texture_ops {
    /* `offset` is the image's in its storage. */
    bool (*fits)(const struct bt_image_view *view, size_t offset);

    /* For the device's copy of an image that fits. Returns 0 if that fails. */
    uint64_t (*make)(const struct bt_device *device, const struct bt_image_view *view,
                     unsigned channels);
    void (*free)(const struct bt_device *device, uint64_t texture);
};

/* What the devices of one kind share. */
struct bt_device_kind {
    cl_device_type type;
    const char *name;                   /* in BATON_DEVICES; without one, it is always offered */
    const char *const *absent_features; /* optional: names from abi/features.c, ending in NULL */

    /* If not, it works in the host's. Otherwise buffers are migrated, by its `copy`. */
    bool has_own_memory;

    /* Where counting is slow, `estimate` is quick and never lower. Opening fills in all of the
     * device but its kind, and after a failure it may be tried again. */
    unsigned (*count)(void), (*estimate)(void);
    bool (*open)(struct bt_device *device, unsigned index);

    /* Optional. An executor for one queue, in place of the device's; each is returned. An empty
     * queue takes another when its own is contended. */
    struct bt_executor *(*take_executor)(const struct bt_device *device, enum bt_priority priority);
    void (*return_executor)(struct bt_executor *executor);
    bool (*is_contended)(struct bt_executor *executor);

    /* Optional. Why the device can do no more work; or NULL. */
    const char *(*failure)(const struct bt_device *device);

    /* The address is aligned to BT_MAX_ALIGNMENT and to `alignment`, a power of two up to
     * BT_MAX_STORAGE_ALIGNMENT. BT_MAX_ALIGNMENT bytes past the end can be read. */
    bool (*allocate)(const struct bt_device *device, struct bt_storage *storage, size_t size,
                     size_t alignment);
    void (*free)(const struct bt_device *device, struct bt_storage *storage);
    void (*trim)(const struct bt_device *device); /* optional: gives back what `free` has kept */

    /* Optional, for a device that cannot reach just any memory of the host's. The first is as
     * `allocate`, for memory that both can. The second lets the device reach, and quickly copy,
     * the block of a storage that `host` allocated, in whole pages. Both set the storage's owner.
     */
    bool (*allocate_shared)(const struct bt_device *device, struct bt_storage *storage, size_t size,
                            size_t alignment);
    bool (*pin)(const struct bt_device *device, struct bt_storage *storage,
                const struct bt_device *host);

    /* Optional, for sub-devices. The first completes a copy of a device that has been given some
     * of its units. The second gives the same label to just those units that share `domain`. */
    bool (*partition)(struct bt_device *part);
    unsigned (*domain_of)(unsigned unit, cl_device_affinity_domain domain);

    /* Their payloads are in transfer.h. `release` is a call that frees memory, which is never
     * cancelled. Without that or `call`, the host makes the call. `prefetch` is optional, for what
     * `allocate_shared` gave. */
    const struct bt_work *copy, *fill, *call, *release, *prefetch;
    const struct bt_program_ops *programs;
    const struct bt_replay_ops *replays;
    const struct bt_texture_ops *textures; /* optional */
};

/* A whole device, or some of its compute units. Immutable. */
struct bt_device {
    const struct bt_device_kind *kind;
    const struct bt_device_description *description;
    struct bt_executor *executor;
    unsigned unit_count;
    const unsigned *units; /* their numbers, ascending; only where it can be partitioned */
    void *state;           /* the kind's own */
};

/* The platform's kinds, ending in NULL. The first is the CPU, which stands for the host. */
extern const struct bt_device_kind *const bt_device_kinds[];
