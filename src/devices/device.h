/* All that the layers above know of a device: a description, memory, and work for each command. */
#pragma once

#include "devices/program.h"

#include <CL/cl_ext.h>

struct bt_device_description {
    cl_device_type type;
    char name[128], vendor[64];
    cl_uint vendor_id;
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    cl_uint clock_mhz;
    cl_uint vector_bytes;
    bool fused_multiply_add;
    cl_ulong memory_size, max_allocation;
    cl_ulong cache_size;
    cl_uint cache_line;
};

/* Limits that all devices share. */
enum {
    BT_LOCAL_MEMORY_SIZE = 256 << 10,
    BT_MAX_CONSTANT_BUFFER_SIZE = 16 << 20,
    BT_MAX_CONSTANT_ARGS = 512,
    BT_MAX_PARAMETER_SIZE = 4096,
    BT_MAX_PROGRAM_VARIABLE_SIZE = 256 << 20,
    BT_PRINTF_BUFFER_SIZE = 4 << 20,
    BT_MAX_IMAGE_ARGS = 128,
    BT_MAX_SAMPLER_ARGS = 128,
    BT_MAX_IMAGE_2D_EXTENT = 32768,
    BT_MAX_IMAGE_3D_EXTENT = 2048,
    BT_MAX_IMAGE_LAYERS = 2048,
    BT_MAX_IMAGE_BUFFER_PIXELS = 1 << 27,
    BT_MAX_PATTERN_SIZE = 128,
    BT_MAX_SVM_ALIGNMENT = 2 << 20,
};

/* Memory that a device allocated. */
struct bt_storage {
    char *address;
    void *block; /* this and the next are the allocator's */
    size_t block_size;
};

/* A region of bytes: `size[0]` in a row, `size[1]` rows in a slice, `size[2]` slices. */
struct bt_region {
    size_t size[3];
};

/* Where a region lies. */
struct bt_pitched_ptr {
    char *address;
    size_t row_pitch, slice_pitch;
};

/* The payload of `copy`, whose units are the region's bytes. Either endpoint may be host memory. */
struct bt_copy {
    struct bt_region region;
    struct bt_pitched_ptr to, from;
};

/* The payload of `fill`, whose units are the region's bytes. The pattern repeats with a period
 * that is a power of two, and divides a row's size. */
struct bt_fill {
    struct bt_region region;
    struct bt_pitched_ptr to;
    char pattern[BT_MAX_PATTERN_SIZE];
};

/* The payload of `call`, a native kernel, which is one unit. */
struct bt_call {
    void (*function)(void *arguments);
    bool has_arguments;
    _Alignas(16) char arguments[];
};

struct bt_device_ops {
    /* The address is aligned to BT_MAX_ALIGNMENT and to `alignment`, a power of two up to
     * BT_MAX_SVM_ALIGNMENT. The host can reach it, and BT_MAX_ALIGNMENT bytes past the end can be
     * read. */
    bool (*allocate)(struct bt_storage *storage, size_t size, size_t alignment);
    void (*free)(struct bt_storage *storage);
    void (*trim)(void); /* gives back what `free` has kept for reuse */

    /* A label that is the same for just those compute units that share `domain`. */
    unsigned (*domain_of)(unsigned unit, cl_device_affinity_domain domain);

    const struct bt_work *copy, *fill, *call;
    const struct bt_kernel_ops *kernels;
};

/* A whole device, or some of its compute units. Immutable. */
struct bt_device {
    const struct bt_device_ops *ops;
    const struct bt_device_description *description;
    unsigned unit_count;
    const unsigned *units; /* the scheduler's numbers for the workers, ascending */
};

/* Describes the machine's processors, hands them to the scheduler, and returns their team. Only
 * after NULL may it be called again. */
struct bt_worker_group *bt_cpu_discover(struct bt_device *device);

static inline uint64_t bt_region_bytes(const struct bt_region *region)
{
    return (uint64_t)region->size[0] * region->size[1] * region->size[2];
}

static inline char *bt_address_in(const struct bt_pitched_ptr *pitched, const size_t at[3])
{
    return pitched->address + at[2] * pitched->slice_pitch + at[1] * pitched->row_pitch + at[0];
}
