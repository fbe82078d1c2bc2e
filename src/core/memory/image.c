#include "core/memory/image.h"

#include "core/memory/texture.h"

#include <string.h>

static void set_view(cl_mem image, const struct bt_image_layout *layout)
{
    bool is_array = bt_is_image_array(layout->type);
    image->image = (struct bt_image_view){
        .address = (uintptr_t)image->address,
        .row_pitch = layout->row_pitch,
        .slice_pitch = layout->slice_pitch,
        .width = layout->extent[0],
        .height = layout->extent[1],
        .depth = is_array ? 1 : layout->extent[2],
        .layers = is_array ? layout->extent[2] : 1,
        .format = BT_IMAGE_FORMAT(layout->format.image_channel_order,
                                  layout->format.image_channel_data_type),
    };
    image->is_texture = bt_fits_texture(image);
}

struct bt_image_layout bt_image_layout(cl_mem image)
{
    const struct bt_image_view *view = &image->image;
    return (struct bt_image_layout){
        .type = image->type,
        .format = {BT_IMAGE_ORDER(view->format), BT_IMAGE_TYPE(view->format)},
        .extent = {view->width, view->height, view->depth * view->layers},
        .row_pitch = view->row_pitch,
        .slice_pitch = view->slice_pitch,
    };
}

void bt_image_extent_limits(cl_mem_object_type type, const struct bt_image_limits *limits,
                            size_t extent[3])
{
    size_t side = type == CL_MEM_OBJECT_IMAGE3D ? limits->extent_3d : limits->extent_2d;
    extent[0] = type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? limits->buffer_pixels : side;
    extent[1] = bt_image_has_height(type) ? side : 1;
    extent[2] = bt_is_image_array(type) ? limits->layers : bt_image_has_slices(type) ? side : 1;
}

static void pack_rows(char *to, size_t row_size, const char *from,
                      const struct bt_image_layout *layout)
{
    for (size_t z = 0; z < layout->extent[2]; z++) {
        for (size_t y = 0; y < layout->extent[1]; y++, to += row_size)
            memcpy(to, from + z * layout->slice_pitch + y * layout->row_pitch, row_size);
    }
}

cl_int bt_image_new(cl_context context, cl_mem_flags flags, const struct bt_image_layout *layout,
                    void *host_ptr, cl_mem *image_ret)
{
    struct bt_image_layout own = *layout;
    if (!(flags & CL_MEM_USE_HOST_PTR)) {
        own.row_pitch = own.extent[0] * bt_pixel_size(own.format);
        own.slice_pitch = own.row_pitch * own.extent[1];
    }

    char *bytes;
    cl_int err = bt_memory_new(context, own.type, flags, own.slice_pitch * own.extent[2], host_ptr,
                               image_ret, &bytes);
    if (err != CL_SUCCESS)
        return err;

    set_view(*image_ret, &own);
    if (flags & CL_MEM_COPY_HOST_PTR)
        pack_rows(bytes, own.row_pitch, host_ptr, layout);
    return CL_SUCCESS;
}

cl_mem bt_image_new_view(cl_mem parent, cl_mem_flags flags, const struct bt_image_layout *layout)
{
    cl_mem image = bt_memory_new_view(parent, layout->type, flags, 0, layout->slice_pitch);
    if (image)
        set_view(image, layout);
    return image;
}
