/* The commands that move, fill and map bytes: of buffers, images, shared and host memory alike. */
#pragma once

#include "core/memory/memory.h"
#include "core/queue/command.h"
#include "devices/transfer.h"

/* Where the region of a transfer lies. */
struct bt_endpoint {
    cl_mem memory;   /* NULL for host and shared memory */
    uintptr_t start; /* an offset in that object, or else an address */
    size_t row_pitch, slice_pitch;
};

/* The bytes from a region's first to just past its last; SIZE_MAX if that overflows. */
size_t bt_region_span(const struct bt_region *region, const struct bt_endpoint *endpoint);

/* Whether any byte is in both. At each, the rows must not overlap one another. Separate objects
 * that were lent the same host memory are the application's affair. */
bool bt_regions_overlap(const struct bt_region *region, const struct bt_endpoint *a,
                        const struct bt_endpoint *b);

/* These return the result of the enqueue call. */

cl_int bt_enqueue_copy(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const struct bt_endpoint *from);
cl_int bt_enqueue_fill(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const void *pattern, size_t pattern_size);

/* A map is a use of the host's copy, so it moves nothing where that is the only one. An object
 * keeps a record of the pointer. */
cl_int bt_enqueue_map(const struct bt_enqueue *enqueue, const struct bt_region *region,
                      const struct bt_endpoint *mapped, cl_map_flags flags, void **pointer_ret);
cl_int bt_enqueue_unmap(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer);

cl_int bt_enqueue_migration(const struct bt_enqueue *enqueue, const cl_mem *objects, cl_uint count,
                            cl_mem_migration_flags flags);
