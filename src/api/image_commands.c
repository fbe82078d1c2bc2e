/* Reading, writing, copying, filling and mapping images. */
#include "api/recordable.h"
#include "api/reply.h"
#include "core/memory/image.h"

/* Some of an image's pixels, as bytes. */
struct area {
    struct bt_region region;
    struct bt_endpoint endpoint;
};

static cl_int locate(const struct bt_enqueue *enqueue, cl_mem image, const size_t *origin,
                     const size_t *region, struct area *area)
{
    cl_int err = bt_check_image(enqueue, image);
    if (err != CL_SUCCESS)
        return err;
    if (!origin || !region)
        return bt_fail(image->context, CL_INVALID_VALUE, "an origin or a region is NULL");

    /* The application gives the layer of a 1D array second, where other images have their row. */
    bool layers_second = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    struct bt_image_layout layout = bt_image_layout(image);
    size_t at[3];
    for (int axis = 0; axis < 3; axis++) {
        int given = layers_second && axis > 0 ? 3 - axis : axis;
        size_t extent = layout.extent[axis];
        if (region[given] == 0 || origin[given] > extent || region[given] > extent - origin[given])
            return bt_fail(image->context, CL_INVALID_VALUE,
                           "%zu pixels from %zu on do not fit the image's %zu in dimension %d",
                           region[given], origin[given], extent, given);

        size_t unit = axis == 0 ? bt_pixel_size(layout.format) : 1;
        at[axis] = origin[given] * unit;
        area->region.size[axis] = region[given] * unit;
    }

    size_t start = at[2] * layout.slice_pitch + at[1] * layout.row_pitch + at[0];
    area->endpoint = (struct bt_endpoint){image, start, layout.row_pitch, layout.slice_pitch};
    return CL_SUCCESS;
}

/* Replaces each pitch of 0 by the one that leaves no gaps. */
static void default_pitches(const struct bt_region *region, struct bt_endpoint *endpoint)
{
    if (!endpoint->row_pitch)
        endpoint->row_pitch = region->size[0];
    if (!endpoint->slice_pitch)
        endpoint->slice_pitch = bt_saturating_mad(endpoint->row_pitch, region->size[1], 0);
}

static cl_int transfer_with_host(const struct bt_enqueue *enqueue, cl_mem image,
                                 const size_t *origin, const size_t *region,
                                 struct bt_endpoint host, enum bt_direction direction)
{
    struct area area;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = locate(enqueue, image, origin, region, &area);
    if (err != CL_SUCCESS)
        return err;

    /* The specification asks for 0 here, but programs pass what they would for any image. */
    if (!bt_image_has_slices(image->type))
        host.slice_pitch = 0;
    default_pitches(&area.region, &host);
    if (host.row_pitch < area.region.size[0] ||
        host.slice_pitch / area.region.size[1] < host.row_pitch)
        return bt_fail(image->context, CL_INVALID_VALUE,
                       "pitches of %zu and %zu are too small for the region", host.row_pitch,
                       host.slice_pitch);
    return bt_copy_with_host(enqueue, &area.region, &area.endpoint, &host, direction);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueReadImage(cl_command_queue command_queue, cl_mem image,
                                                   cl_bool blocking_read, const size_t *origin,
                                                   const size_t *region, size_t row_pitch,
                                                   size_t slice_pitch, void *ptr,
                                                   cl_uint num_events_in_wait_list,
                                                   const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_READ_IMAGE, blocking_read);
    struct bt_endpoint host = {NULL, (uintptr_t)ptr, row_pitch, slice_pitch};
    return transfer_with_host(&enqueue, image, origin, region, host, BT_READ);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueWriteImage(
    cl_command_queue command_queue, cl_mem image, cl_bool blocking_write, const size_t *origin,
    const size_t *region, size_t input_row_pitch, size_t input_slice_pitch, const void *ptr,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_WRITE_IMAGE, blocking_write);
    struct bt_endpoint host = {NULL, (uintptr_t)ptr, input_row_pitch, input_slice_pitch};
    return transfer_with_host(&enqueue, image, origin, region, host, BT_WRITE);
}

/* Makes rows of a 1D array's layers, to match those of an image of another type. */
static void layers_as_rows(struct area *area)
{
    if (area->endpoint.memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
        area->region = (struct bt_region){{area->region.size[0], area->region.size[2], 1}};
        area->endpoint.row_pitch = area->endpoint.slice_pitch;
    }
}

cl_int bt_copy_image(const struct bt_enqueue *enqueue, cl_mem src_image, cl_mem dst_image,
                     const size_t *src_origin, const size_t *dst_origin, const size_t *region)
{
    struct area from, to;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = locate(enqueue, src_image, src_origin, region, &from);
    if (err == CL_SUCCESS)
        err = locate(enqueue, dst_image, dst_origin, region, &to);
    if (err != CL_SUCCESS)
        return err;
    if (src_image->image.format != dst_image->image.format)
        return bt_fail(src_image->context, CL_IMAGE_FORMAT_MISMATCH,
                       "a copy's images have different formats");

    layers_as_rows(&from);
    layers_as_rows(&to);
    return bt_copy_unless_overlapping(enqueue, &from.region, &to.endpoint, &from.endpoint);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image,
                                                   cl_mem dst_image, const size_t *src_origin,
                                                   const size_t *dst_origin, const size_t *region,
                                                   cl_uint num_events_in_wait_list,
                                                   const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_COPY_IMAGE, false);
    return bt_copy_image(&enqueue, src_image, dst_image, src_origin, dst_origin, region);
}

cl_int bt_copy_image_with_buffer(const struct bt_enqueue *enqueue, cl_mem image,
                                 const size_t *origin, const size_t *region, cl_mem buffer,
                                 size_t offset)
{
    struct area area;
    struct bt_endpoint packed;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = locate(enqueue, image, origin, region, &area);
    if (err == CL_SUCCESS)
        err = bt_locate_range(enqueue, buffer, offset, bt_region_bytes(&area.region), &packed);
    if (err != CL_SUCCESS)
        return err;
    if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER && image->parent == buffer)
        return bt_fail(image->context, CL_INVALID_MEM_OBJECT, "the image was made from the buffer");

    default_pitches(&area.region, &packed);
    if (enqueue->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER)
        return bt_copy_unless_overlapping(enqueue, &area.region, &packed, &area.endpoint);
    return bt_copy_unless_overlapping(enqueue, &area.region, &area.endpoint, &packed);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueCopyImageToBuffer(
    cl_command_queue command_queue, cl_mem src_image, cl_mem dst_buffer, const size_t *src_origin,
    const size_t *region, size_t dst_offset, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_COPY_IMAGE_TO_BUFFER, false);
    return bt_copy_image_with_buffer(&enqueue, src_image, src_origin, region, dst_buffer,
                                     dst_offset);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueCopyBufferToImage(
    cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
    const size_t *dst_origin, const size_t *region, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_COPY_BUFFER_TO_IMAGE, false);
    return bt_copy_image_with_buffer(&enqueue, dst_image, dst_origin, region, src_buffer,
                                     src_offset);
}

cl_int bt_fill_image(const struct bt_enqueue *enqueue, cl_mem image, const void *fill_color,
                     const size_t *origin, const size_t *region)
{
    struct area area;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = locate(enqueue, image, origin, region, &area);
    if (err != CL_SUCCESS)
        return err;
    if (!fill_color)
        return bt_fail(image->context, CL_INVALID_VALUE, "the colour is NULL");

    char pixel[BT_MAX_PIXEL_SIZE];
    cl_image_format format = bt_image_layout(image).format;
    bt_pack_pixel(format, fill_color, pixel);
    return bt_enqueue_fill(enqueue, &area.region, &area.endpoint, pixel, bt_pixel_size(format));
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueFillImage(cl_command_queue command_queue, cl_mem image,
                                                   const void *fill_color, const size_t *origin,
                                                   const size_t *region,
                                                   cl_uint num_events_in_wait_list,
                                                   const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_FILL_IMAGE, false);
    return bt_fill_image(&enqueue, image, fill_color, origin, region);
}

CL_API_ENTRY void *CL_API_CALL clEnqueueMapImage(cl_command_queue command_queue, cl_mem image,
                                                 cl_bool blocking_map, cl_map_flags map_flags,
                                                 const size_t *origin, const size_t *region,
                                                 size_t *image_row_pitch, size_t *image_slice_pitch,
                                                 cl_uint num_events_in_wait_list,
                                                 const cl_event *event_wait_list, cl_event *event,
                                                 cl_int *errcode_ret)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_MAP_IMAGE, blocking_map);
    struct area area;
    cl_int err = bt_check_enqueue(&enqueue);
    if (err == CL_SUCCESS)
        err = locate(&enqueue, image, origin, region, &area);
    if (err != CL_SUCCESS)
        return bt_made(NULL, err, errcode_ret);

    void *pointer = NULL;
    bool has_slices = bt_image_has_slices(image->type);
    if (!image_row_pitch || (has_slices && !image_slice_pitch))
        err = bt_fail(image->context, CL_INVALID_VALUE, "there is nowhere to return a pitch");
    else
        err = bt_map(&enqueue, &area.region, &area.endpoint, map_flags, &pointer);
    if (err == CL_SUCCESS) {
        *image_row_pitch = area.endpoint.row_pitch;
        if (image_slice_pitch)
            *image_slice_pitch = has_slices ? area.endpoint.slice_pitch : 0;
    }
    return bt_made(pointer, err, errcode_ret);
}
