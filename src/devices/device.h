/* All that the layers above know of a device: a description, memory, and work for each command. */
#pragma once

#include "devices/launch.h"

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
};

/* Memory that a device allocated. */
struct bt_storage {
    char *address;
    void *block; /* this and the next are the allocator's */
    size_t block_size;
};

/* A box of bytes: `size[0]` in a row, `size[1]` rows in a slice, `size[2]` slices. */
struct bt_box {
    size_t size[3];
};

/* Where a box lies. */
struct bt_place {
    char *address;
    size_t row_pitch, slice_pitch;
};

/* The payload of `copy`, whose units are the box's bytes. Either side may be host memory. */
struct bt_copy {
    struct bt_box box;
    struct bt_place to, from;
};

/* The payload of `fill`, whose units are the box's bytes. The pattern's size is a power of two
 * that divides a row's. */
struct bt_fill {
    struct bt_box box;
    struct bt_place to;
    size_t pattern_size;
    char pattern[BT_MAX_PATTERN_SIZE];
};

/* The payload of `call`, a native kernel, which is one unit. */
struct bt_call {
    void (*function)(void *arguments);
    bool has_arguments;
    _Alignas(16) char arguments[];
};

struct bt_device;

struct bt_device_ops {
    /* The address is aligned to `alignment` and to BT_MAX_ALIGNMENT, the host can reach it, and at
     * least BT_MAX_ALIGNMENT bytes past the end can be read. */
    bool (*allocate)(struct bt_storage *storage, size_t size, size_t alignment);
    void (*free)(struct bt_storage *storage);

    /* Labels each compute unit, so that those that share `domain` get the same label. Returns false
     * if the device has no such domain. */
    bool (*find_domains)(const struct bt_device *device, cl_device_affinity_domain domain,
                         unsigned *labels);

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

/* Discovers the machine's processors on the first call that succeeds; NULL if that fails. */
const struct bt_device *bt_cpu_device(void);

static inline uint64_t bt_box_bytes(const struct bt_box *box)
{
    return (uint64_t)box->size[0] * box->size[1] * box->size[2];
}
