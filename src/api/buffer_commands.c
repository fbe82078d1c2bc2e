/* Reading, writing, copying, filling and mapping buffers. */
#include "api/recordable.h"
#include "api/reply.h"

/* ---- Ranges ---- */

static cl_int transfer_range(const struct bt_enqueue *enqueue, cl_mem buffer, size_t offset,
                             size_t size, const void *ptr, enum bt_direction direction)
{
    struct bt_endpoint endpoint;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = bt_locate_range(enqueue, buffer, offset, size, &endpoint);
    if (err != CL_SUCCESS)
        return err;
    return bt_copy_with_host(enqueue, BT_ROW(size), &endpoint,
                             &(struct bt_endpoint){.start = (uintptr_t)ptr}, direction);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                    cl_bool blocking_read, size_t offset,
                                                    size_t size, void *ptr,
                                                    cl_uint num_events_in_wait_list,
                                                    const cl_event *event_wait_list,
                                                    cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_READ_BUFFER, blocking_read);
    return transfer_range(&enqueue, buffer, offset, size, ptr, BT_READ);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                     cl_bool blocking_write, size_t offset,
                                                     size_t size, const void *ptr,
                                                     cl_uint num_events_in_wait_list,
                                                     const cl_event *event_wait_list,
                                                     cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_WRITE_BUFFER, blocking_write);
    return transfer_range(&enqueue, buffer, offset, size, ptr, BT_WRITE);
}

cl_int bt_copy_buffer(const struct bt_enqueue *enqueue, cl_mem src_buffer, cl_mem dst_buffer,
                      size_t src_offset, size_t dst_offset, size_t size)
{
    struct bt_endpoint from, to;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = bt_locate_range(enqueue, src_buffer, src_offset, size, &from);
    if (err == CL_SUCCESS)
        err = bt_locate_range(enqueue, dst_buffer, dst_offset, size, &to);
    if (err != CL_SUCCESS)
        return err;
    return bt_copy_unless_overlapping(enqueue, BT_ROW(size), &to, &from);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueCopyBuffer(cl_command_queue command_queue,
                                                    cl_mem src_buffer, cl_mem dst_buffer,
                                                    size_t src_offset, size_t dst_offset,
                                                    size_t size, cl_uint num_events_in_wait_list,
                                                    const cl_event *event_wait_list,
                                                    cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_COPY_BUFFER, false);
    return bt_copy_buffer(&enqueue, src_buffer, dst_buffer, src_offset, dst_offset, size);
}

cl_int bt_fill_buffer(const struct bt_enqueue *enqueue, cl_mem buffer, const void *pattern,
                      size_t pattern_size, size_t offset, size_t size)
{
    struct bt_endpoint to;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = bt_locate_range(enqueue, buffer, offset, size, &to);
    if (err == CL_SUCCESS)
        err = bt_check_pattern(buffer->context, pattern, pattern_size, offset, size);
    if (err != CL_SUCCESS)
        return err;
    return bt_enqueue_fill(enqueue, BT_ROW(size), &to, pattern, pattern_size);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                    const void *pattern, size_t pattern_size,
                                                    size_t offset, size_t size,
                                                    cl_uint num_events_in_wait_list,
                                                    const cl_event *event_wait_list,
                                                    cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_FILL_BUFFER, false);
    return bt_fill_buffer(&enqueue, buffer, pattern, pattern_size, offset, size);
}

CL_API_ENTRY void *CL_API_CALL clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                  cl_bool blocking_map, cl_map_flags map_flags,
                                                  size_t offset, size_t size,
                                                  cl_uint num_events_in_wait_list,
                                                  const cl_event *event_wait_list, cl_event *event,
                                                  cl_int *errcode_ret)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_MAP_BUFFER, blocking_map);
    struct bt_endpoint endpoint;
    void *pointer = NULL;
    cl_int err = bt_check_enqueue(&enqueue);
    if (err == CL_SUCCESS)
        err = bt_locate_range(&enqueue, buffer, offset, size, &endpoint);
    if (err == CL_SUCCESS)
        err = bt_map(&enqueue, BT_ROW(size), &endpoint, map_flags, &pointer);
    return bt_made(pointer, err, errcode_ret);
}

/* ---- Rectangles ---- */

/* Finds the region, and where it lies if the memory starts at 0. */
static cl_int measure(cl_context context, const size_t *region, struct bt_rectangle rectangle,
                      struct bt_region *extent, struct bt_endpoint *endpoint)
{
    if (!rectangle.origin || !region || !region[0] || !region[1] || !region[2])
        return bt_fail(context, CL_INVALID_VALUE,
                       "a rectangle needs an origin, and a region that is not empty");

    size_t row_pitch = rectangle.row_pitch ? rectangle.row_pitch : region[0];
    size_t least_slice_pitch = bt_saturating_mad(region[1], row_pitch, 0);
    size_t slice_pitch = rectangle.slice_pitch ? rectangle.slice_pitch : least_slice_pitch;
    if (row_pitch < region[0] || slice_pitch < least_slice_pitch || slice_pitch % row_pitch)
        return bt_fail(context, CL_INVALID_VALUE,
                       "pitches of %zu and %zu do not suit slices of %zu rows of %zu bytes",
                       row_pitch, slice_pitch, region[1], region[0]);

    *extent = (struct bt_region){{region[0], region[1], region[2]}};
    size_t start = bt_saturating_mad(rectangle.origin[1], row_pitch, rectangle.origin[0]);
    start = bt_saturating_mad(rectangle.origin[2], slice_pitch, start);
    *endpoint = (struct bt_endpoint){NULL, start, row_pitch, slice_pitch};
    return CL_SUCCESS;
}

static cl_int locate_in_buffer(const struct bt_enqueue *enqueue, cl_mem buffer,
                               const size_t *region, struct bt_rectangle rectangle,
                               struct bt_region *extent, struct bt_endpoint *endpoint)
{
    struct bt_endpoint range;
    cl_int err = bt_check_buffer(enqueue, buffer);
    if (err == CL_SUCCESS)
        err = measure(buffer->context, region, rectangle, extent, endpoint);
    if (err == CL_SUCCESS)
        err = bt_locate_range(enqueue, buffer, endpoint->start, bt_region_span(extent, endpoint),
                              &range);
    endpoint->memory = buffer;
    return err;
}

static cl_int transfer_rectangle(const struct bt_enqueue *enqueue, cl_mem buffer,
                                 const size_t *region, struct bt_rectangle in_buffer,
                                 struct bt_rectangle in_host, const void *ptr,
                                 enum bt_direction direction)
{
    struct bt_region extent;
    struct bt_endpoint endpoint = {0}, host = {0};
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = locate_in_buffer(enqueue, buffer, region, in_buffer, &extent, &endpoint);
    if (err == CL_SUCCESS)
        err = measure(buffer->context, region, in_host, &extent, &host);
    if (err != CL_SUCCESS)
        return err;

    host.start = ptr ? bt_saturating_mad(1, host.start, (uintptr_t)ptr) : 0;
    return bt_copy_with_host(enqueue, &extent, &endpoint, &host, direction);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueReadBufferRect(
    cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
    const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
    size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
    size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_READ_BUFFER_RECT, blocking_read);
    struct bt_rectangle from = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct bt_rectangle to = {host_origin, host_row_pitch, host_slice_pitch};
    return transfer_rectangle(&enqueue, buffer, region, from, to, ptr, BT_READ);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueWriteBufferRect(
    cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
    const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
    size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
    size_t host_slice_pitch, const void *ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_WRITE_BUFFER_RECT, blocking_write);
    struct bt_rectangle to = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct bt_rectangle from = {host_origin, host_row_pitch, host_slice_pitch};
    return transfer_rectangle(&enqueue, buffer, region, to, from, ptr, BT_WRITE);
}

cl_int bt_copy_rectangle(const struct bt_enqueue *enqueue, cl_mem src_buffer, cl_mem dst_buffer,
                         const size_t *region, struct bt_rectangle source,
                         struct bt_rectangle destination)
{
    struct bt_region extent;
    struct bt_endpoint from = {0}, to = {0};
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = locate_in_buffer(enqueue, src_buffer, region, source, &extent, &from);
    if (err == CL_SUCCESS)
        err = locate_in_buffer(enqueue, dst_buffer, region, destination, &extent, &to);
    if (err != CL_SUCCESS)
        return err;

    if (src_buffer == dst_buffer && from.row_pitch != to.row_pitch &&
        from.slice_pitch != to.slice_pitch)
        return bt_fail(src_buffer->context, CL_INVALID_VALUE,
                       "a copy within one buffer cannot change both pitches");
    return bt_copy_unless_overlapping(enqueue, &extent, &to, &from);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueCopyBufferRect(
    cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, const size_t *src_origin,
    const size_t *dst_origin, const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
    size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_COPY_BUFFER_RECT, false);
    struct bt_rectangle source = {src_origin, src_row_pitch, src_slice_pitch};
    struct bt_rectangle destination = {dst_origin, dst_row_pitch, dst_slice_pitch};
    return bt_copy_rectangle(&enqueue, src_buffer, dst_buffer, region, source, destination);
}
