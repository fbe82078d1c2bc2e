/* The enqueue calls that a command buffer can record, with all their checks. memory_checks.h has
 * the two that take pointers. */
#pragma once

#include "api/memory_checks.h"
#include "core/program/kernel.h"

/* One endpoint, as the application describes it. A pitch of 0 means that there are no gaps. */
struct bt_rectangle {
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

cl_int bt_copy_buffer(const struct bt_enqueue *enqueue, cl_mem src_buffer, cl_mem dst_buffer,
                      size_t src_offset, size_t dst_offset, size_t size);
cl_int bt_copy_rectangle(const struct bt_enqueue *enqueue, cl_mem src_buffer, cl_mem dst_buffer,
                         const size_t *region, struct bt_rectangle source,
                         struct bt_rectangle destination);
cl_int bt_fill_buffer(const struct bt_enqueue *enqueue, cl_mem buffer, const void *pattern,
                      size_t pattern_size, size_t offset, size_t size);

cl_int bt_copy_image(const struct bt_enqueue *enqueue, cl_mem src_image, cl_mem dst_image,
                     const size_t *src_origin, const size_t *dst_origin, const size_t *region);
cl_int bt_fill_image(const struct bt_enqueue *enqueue, cl_mem image, const void *fill_color,
                     const size_t *origin, const size_t *region);

/* The command's type says which way. */
cl_int bt_copy_image_with_buffer(const struct bt_enqueue *enqueue, cl_mem image,
                                 const size_t *origin, const size_t *region, cl_mem buffer,
                                 size_t offset);

/* A range as the application describes it. */
struct bt_given_range {
    cl_uint dimensions;
    const size_t *offset, *global_size, *local_size;
};

/* Only the checks of a launch. It gives the range, with a local size unless it is empty. */
cl_int bt_check_launch(cl_command_queue queue, cl_kernel kernel, const struct bt_given_range *given,
                       bool may_lack_arguments, struct bt_range *range);
