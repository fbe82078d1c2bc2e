/* The commands that move, fill and map bytes: of buffers, images, shared and host memory alike. */
#pragma once

#include "core/memory/memory.h"
#include "core/queue/command.h"

/* One side of a transfer. */
struct bt_side {
    cl_mem memory; /* NULL for host and shared memory */
    struct bt_place place;
};

/* The bytes from a box's first to just past its last; SIZE_MAX if that overflows. */
size_t bt_box_span(const struct bt_box *box, const struct bt_place *place);

/* Whether any byte is in both. In each place, the rows must not overlap one another. */
bool bt_boxes_overlap(const struct bt_box *box, const struct bt_place *a, const struct bt_place *b);

/* These return the result of the enqueue call. */

cl_int bt_enqueue_copy(const struct bt_enqueue *enqueue, const struct bt_box *box,
                       const struct bt_side *to, const struct bt_side *from);
cl_int bt_enqueue_fill(const struct bt_enqueue *enqueue, const struct bt_box *box,
                       const struct bt_side *to, const void *pattern, size_t pattern_size);

/* The host reaches the memory where it is, so these two copy nothing. They keep a record of
 * `pointer` in `memory`, unless that is NULL. */
cl_int bt_enqueue_map(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer);
cl_int bt_enqueue_unmap(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer);
