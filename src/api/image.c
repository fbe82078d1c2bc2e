/* Creating images, and asking about them and their formats. */
#include "core/memory/image.h"

#include "api/memory_checks.h"
#include "api/reply.h"

static bool has_suitable_parent(cl_context context, const cl_image_desc *desc)
{
    cl_mem parent = desc->mem_object;
    if (!parent)
        return desc->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (!bt_is(parent, BT_MEMORY) || parent->context != context)
        return false;
    if (desc->image_type == CL_MEM_OBJECT_IMAGE2D)
        return bt_is_buffer(parent) || parent->type == CL_MEM_OBJECT_IMAGE2D;
    return desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER && bt_is_buffer(parent);
}

static cl_int check_descriptors(cl_context context, const cl_image_format *format,
                                const cl_image_desc *desc)
{
    if (!format || !bt_format_is_valid(*format))
        return bt_fail(context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                       "the image format is missing, or its order and type do not go together");
    if (!desc || !bt_is_image_type(desc->image_type) || desc->num_mip_levels || desc->num_samples)
        return bt_fail(context, CL_INVALID_IMAGE_DESCRIPTOR,
                       "an image needs a known type, and neither mip levels nor samples");
    if (!has_suitable_parent(context, desc))
        return bt_fail(context, CL_INVALID_IMAGE_DESCRIPTOR,
                       "this type of image cannot be made from that memory object");
    return CL_SUCCESS;
}

static cl_int read_extents(cl_context context, const cl_image_desc *desc, size_t *extent)
{
    cl_mem_object_type type = desc->image_type;
    size_t slices = bt_is_image_array(type) ? desc->image_array_size : desc->image_depth;
    extent[0] = desc->image_width;
    extent[1] = bt_image_has_height(type) ? desc->image_height : 1;
    extent[2] = bt_image_has_slices(type) ? slices : 1;

    size_t limits[3];
    bt_image_extent_limits(type, &context->image_limits, limits);
    for (int axis = 0; axis < 3; axis++) {
        if (extent[axis] == 0 || extent[axis] > limits[axis])
            return bt_fail(context, CL_INVALID_IMAGE_SIZE,
                           "an image extent of %zu is not between 1 and %zu", extent[axis],
                           limits[axis]);
    }
    return CL_SUCCESS;
}

static cl_int read_pitches(cl_context context, const cl_image_desc *desc, bool has_pixels,
                           struct bt_image_layout *layout)
{
    size_t pixel_size = bt_pixel_size(layout->format);
    size_t row_pitch = desc->image_row_pitch;
    size_t slice_pitch = bt_image_has_slices(layout->type) ? desc->image_slice_pitch : 0;
    if (!has_pixels && (row_pitch || slice_pitch))
        return bt_fail(context, CL_INVALID_IMAGE_DESCRIPTOR,
                       "an image without a host pointer cannot have pitches");

    if (!row_pitch && bt_is_image(desc->mem_object))
        row_pitch = desc->mem_object->image.row_pitch;
    size_t row_size = layout->extent[0] * pixel_size;
    layout->row_pitch = row_pitch ? row_pitch : row_size;
    size_t slice_size = bt_saturating_mad(layout->row_pitch, layout->extent[1], 0);
    layout->slice_pitch = slice_pitch ? slice_pitch : slice_size;

    if (layout->row_pitch < row_size || row_pitch % pixel_size ||
        layout->slice_pitch < slice_size || slice_pitch % layout->row_pitch)
        return bt_fail(context, CL_INVALID_IMAGE_DESCRIPTOR,
                       "pitches of %zu and %zu do not suit the image's extents", row_pitch,
                       slice_pitch);
    if (slice_size / pixel_size > INT32_MAX) /* kernels index a slice in 32 bits */
        return bt_fail(context, CL_INVALID_IMAGE_SIZE, "a row pitch of %zu is too large",
                       row_pitch);
    if (bt_saturating_mad(layout->slice_pitch, layout->extent[2], 0) > context->max_allocation)
        return bt_fail(context, CL_INVALID_IMAGE_SIZE,
                       "the image exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    return CL_SUCCESS;
}

static cl_int check_fits_parent(cl_mem parent, const struct bt_image_layout *layout)
{
    if (bt_is_buffer(parent)) {
        if (layout->slice_pitch > parent->size)
            return bt_fail(parent->context, CL_INVALID_IMAGE_SIZE,
                           "an image of %zu bytes does not fit a buffer of %zu",
                           layout->slice_pitch, parent->size);
        return CL_SUCCESS;
    }

    struct bt_image_layout original = bt_image_layout(parent);
    if (!bt_formats_are_compatible(layout->format, original.format))
        return bt_fail(parent->context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                       "the view's format does not match its image's");
    if (layout->extent[0] != original.extent[0] || layout->extent[1] != original.extent[1] ||
        layout->row_pitch != original.row_pitch)
        return bt_fail(parent->context, CL_INVALID_IMAGE_DESCRIPTOR,
                       "the view's extents or pitch differ from its image's");
    return CL_SUCCESS;
}

static cl_int create(cl_context context, cl_mem_flags flags, cl_image_format format,
                     const cl_image_desc *desc, void *host_ptr, cl_mem *image)
{
    cl_mem parent = desc->mem_object;
    cl_int err = parent ? bt_inherit_flags(parent, &flags) : CL_SUCCESS;
    if (err != CL_SUCCESS)
        return err;
    if (!bt_format_is_supported(format, desc->image_type, flags))
        return bt_fail(context, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                       "order 0x%x with type 0x%x is not available for this image type and access",
                       format.image_channel_order, format.image_channel_data_type);

    struct bt_image_layout layout = {.type = desc->image_type, .format = format};
    err = read_extents(context, desc, layout.extent);
    if (err == CL_SUCCESS)
        err = read_pitches(context, desc, host_ptr || parent, &layout);
    if (err == CL_SUCCESS && parent)
        err = check_fits_parent(parent, &layout);
    if (err != CL_SUCCESS)
        return err;

    if (!parent)
        return bt_image_new(context, flags, &layout, host_ptr, image);
    *image = bt_image_new_view(parent, flags, &layout);
    return *image ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateImageWithProperties(cl_context context,
                                                            const cl_mem_properties *properties,
                                                            cl_mem_flags flags,
                                                            const cl_image_format *image_format,
                                                            const cl_image_desc *image_desc,
                                                            void *host_ptr, cl_int *errcode_ret)
{
    /* Meant for clGetSupportedImageFormats(), but programs pass the same flags to both. */
    flags &= ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE;

    cl_mem image = NULL;
    cl_int err = bt_check_creation(context, properties, flags, host_ptr);
    if (err == CL_SUCCESS)
        err = check_descriptors(context, image_format, image_desc);
    if (err == CL_SUCCESS)
        err = create(context, flags, *image_format, image_desc, host_ptr, &image);
    if (err == CL_SUCCESS)
        image->has_properties = properties != NULL;
    return bt_made(image, err, errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateImage(cl_context context, cl_mem_flags flags,
                                              const cl_image_format *image_format,
                                              const cl_image_desc *image_desc, void *host_ptr,
                                              cl_int *errcode_ret)
{
    return clCreateImageWithProperties(context, NULL, flags, image_format, image_desc, host_ptr,
                                       errcode_ret);
}

/* The calls of OpenCL 1.0 have no descriptor to blame. */
static cl_mem create_as_in_1_0(cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, const cl_image_desc *desc,
                               void *host_ptr, cl_int *errcode_ret)
{
    cl_int err;
    cl_mem image = clCreateImage(context, flags, format, desc, host_ptr, &err);
    return bt_made(image, err == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : err,
                   errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateImage2D(cl_context context, cl_mem_flags flags,
                                                const cl_image_format *image_format,
                                                size_t image_width, size_t image_height,
                                                size_t image_row_pitch, void *host_ptr,
                                                cl_int *errcode_ret)
{
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, image_width, image_height,
                          .image_row_pitch = image_row_pitch};
    return create_as_in_1_0(context, flags, image_format, &desc, host_ptr, errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateImage3D(cl_context context, cl_mem_flags flags,
                                                const cl_image_format *image_format,
                                                size_t image_width, size_t image_height,
                                                size_t image_depth, size_t image_row_pitch,
                                                size_t image_slice_pitch, void *host_ptr,
                                                cl_int *errcode_ret)
{
    size_t depth = image_depth == 1 ? 0 : image_depth; /* here 1 is as invalid as 0 */
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D,
                          image_width,
                          image_height,
                          depth,
                          .image_row_pitch = image_row_pitch,
                          .image_slice_pitch = image_slice_pitch};
    return create_as_in_1_0(context, flags, image_format, &desc, host_ptr, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                                           cl_mem_object_type image_type,
                                                           cl_uint num_entries,
                                                           cl_image_format *image_formats,
                                                           cl_uint *num_image_formats)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!bt_are_memory_flags(flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE) ||
        !bt_is_image_type(image_type) || (image_formats && num_entries == 0))
        return CL_INVALID_VALUE;

    cl_uint count =
        bt_list_formats(image_type, flags, image_formats, image_formats ? num_entries : 0);
    if (num_image_formats)
        *num_image_formats = count;
    return CL_SUCCESS;
}

static cl_int image_info(cl_mem image, cl_image_info name, const struct bt_reply *r)
{
    struct bt_image_layout layout = bt_image_layout(image);
    cl_mem_object_type type = image->type;

    switch (name) {
    case CL_IMAGE_FORMAT: return bt_reply_bytes(r, &layout.format, sizeof layout.format);
    case CL_IMAGE_ELEMENT_SIZE: return BT_REPLY(r, size_t, bt_pixel_size(layout.format));
    case CL_IMAGE_ROW_PITCH: return BT_REPLY(r, size_t, layout.row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return BT_REPLY(r, size_t, bt_image_has_slices(type) ? layout.slice_pitch : 0);
    case CL_IMAGE_WIDTH: return BT_REPLY(r, size_t, layout.extent[0]);
    case CL_IMAGE_HEIGHT:
        return BT_REPLY(r, size_t, bt_image_has_height(type) ? layout.extent[1] : 0);
    case CL_IMAGE_DEPTH:
        return BT_REPLY(r, size_t, type == CL_MEM_OBJECT_IMAGE3D ? layout.extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return BT_REPLY(r, size_t, bt_is_image_array(type) ? layout.extent[2] : 0);
    case CL_IMAGE_BUFFER: return BT_REPLY(r, cl_mem, image->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return BT_REPLY(r, cl_uint, 0);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetImageInfo(cl_mem image, cl_image_info param_name,
                                               size_t param_value_size, void *param_value,
                                               size_t *param_value_size_ret)
{
    if (!bt_is_image(image))
        return CL_INVALID_MEM_OBJECT;
    return image_info(image, param_name,
                      &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}
