/* The commands that move, fill and map bytes: of buffers, images, shared and host memory alike. */
#pragma once

#include "core/memory/memory.h"
#include "core/queue/command.h"

/* One endpoint of a transfer. */
struct bt_endpoint {
    cl_mem memory; /* NULL for host and shared memory */
    struct bt_pitched_ptr pitched;
};

/* The bytes from a region's first to just past its last; SIZE_MAX if that overflows. */
size_t bt_region_span(const struct bt_region *region, const struct bt_pitched_ptr *pitched);

/* Whether any byte is in both. In each place, the rows must not overlap one another. */
bool bt_regions_overlap(const struct bt_region *region, const struct bt_pitched_ptr *a,
                        const struct bt_pitched_ptr *b);

/* These return the result of the enqueue call. */

cl_int bt_enqueue_copy(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const struct bt_endpoint *from);
cl_int bt_enqueue_fill(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const void *pattern, size_t pattern_size);

/* The host reaches the memory where it is, so these two copy nothing. They keep a record of
 * `pointer` in `memory`, unless that is NULL. */
cl_int bt_enqueue_map(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer);
cl_int bt_enqueue_unmap(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer);
