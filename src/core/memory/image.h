/* The geometry of images. Whatever its type, an image is a region of pixels: an array's layers are
 * its slices, and unused extents are 1. */
#pragma once

#include "core/memory/image_format.h"
#include "core/memory/memory.h"

struct bt_image_layout {
    cl_mem_object_type type;
    cl_image_format format;
    size_t extent[3];
    size_t row_pitch, slice_pitch;
};

/* With CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, the pitches are those of `host_ptr`. */
cl_int bt_image_new(cl_context context, cl_mem_flags flags, const struct bt_image_layout *layout,
                    void *host_ptr, cl_mem *image_ret);

/* An image whose pixels are the bytes of `parent`. Returns NULL if memory ran out. */
cl_mem bt_image_new_view(cl_mem parent, cl_mem_flags flags, const struct bt_image_layout *layout);

struct bt_image_layout bt_image_layout(cl_mem image);

/* The largest extents of a type of image: 1 where it has none. */
void bt_image_extent_limits(cl_mem_object_type type, const struct bt_image_limits *limits,
                            size_t extent[3]);

static inline bool bt_is_image_type(cl_mem_object_type type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

static inline bool bt_is_image_array(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

static inline bool bt_image_has_slices(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE3D || bt_is_image_array(type);
}

static inline bool bt_image_has_height(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
}
