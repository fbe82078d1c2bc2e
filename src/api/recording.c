/* cl_khr_command_buffer: recording. A transfer goes through the code of its enqueue call, which
 * leaves the command in a capture. */
#include "api/command_buffer.h"
#include "api/recordable.h"

/* The parameters that every recording call has, before and after its own. */
#define BEFORE                                                                                     \
    cl_command_buffer_khr buffer, cl_command_queue queue,                                          \
        const cl_command_properties_khr *properties
#define AFTER                                                                                      \
    cl_uint wait_count, const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,         \
        cl_mutable_command_khr *handle

struct call {
    cl_command_type type;
    cl_command_buffer_khr buffer;
    cl_command_queue queue;
    const cl_command_properties_khr *properties;
    struct bt_sync_points after;
    cl_sync_point_khr *sync_point;
    cl_mutable_command_khr *handle;

    struct bt_enqueue enqueue;
    struct bt_capture capture;
};

#define CALL(type)                                                                                 \
    {type, buffer, queue, properties, {wait_count, wait_list}, sync_point, handle, {0}, {0}}

static cl_int check_call(const struct call *call)
{
    cl_context context = call->buffer->queue->context;
    if (call->queue)
        return bt_fail(context, CL_INVALID_COMMAND_QUEUE, "a recorded command takes no queue");
    if (call->buffer->state)
        return bt_fail(context, CL_INVALID_OPERATION, "the command buffer has been finalised");
    if (call->type != CL_COMMAND_NDRANGE_KERNEL &&
        (call->handle || (call->properties && *call->properties)))
        return bt_fail(context, CL_INVALID_VALUE, "only a kernel has properties and a handle");

    bool is_valid = !call->after.count == !call->after.list;
    for (cl_uint i = 0; is_valid && i < call->after.count; i++)
        is_valid = call->after.list[i] > 0 && call->after.list[i] <= bt_command_count(call->buffer);
    return is_valid ? CL_SUCCESS
                    : bt_fail(context, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                              "the list has no sync points, or one that the buffer has not given");
}

/* After CL_SUCCESS the buffer is locked, until end(). */
static cl_int begin(struct call *call)
{
    if (!bt_is(call->buffer, BT_COMMAND_BUFFER))
        return CL_INVALID_COMMAND_BUFFER_KHR;

    call->enqueue = (struct bt_enqueue){call->buffer->queue, call->type, .capture = &call->capture};
    pthread_mutex_lock(&call->buffer->lock);
    cl_int err = check_call(call);
    if (err != CL_SUCCESS)
        pthread_mutex_unlock(&call->buffer->lock);
    return err;
}

static cl_int end(struct call *call, cl_int err)
{
    if (err == CL_SUCCESS && call->capture.command)
        err = bt_record_transfer(call->buffer, call->after, &call->capture);
    if (err == CL_SUCCESS && call->sync_point)
        *call->sync_point = bt_command_count(call->buffer);
    pthread_mutex_unlock(&call->buffer->lock);
    return err;
}

static cl_int CL_API_CALL barrier(BEFORE, AFTER)
{
    struct call call = CALL(CL_COMMAND_BARRIER);
    return begin(&call) ?: end(&call, bt_record_barrier(buffer, call.after));
}

/* ---- Transfers ---- */

static cl_int CL_API_CALL copy_buffer(BEFORE, cl_mem from, cl_mem to, size_t from_offset,
                                      size_t to_offset, size_t size, AFTER)
{
    struct call call = CALL(CL_COMMAND_COPY_BUFFER);
    return begin(&call)
               ?: end(&call, bt_copy_buffer(&call.enqueue, from, to, from_offset, to_offset, size));
}

static cl_int CL_API_CALL copy_rectangle(BEFORE, cl_mem from, cl_mem to, const size_t *from_origin,
                                         const size_t *to_origin, const size_t *region,
                                         size_t from_row_pitch, size_t from_slice_pitch,
                                         size_t to_row_pitch, size_t to_slice_pitch, AFTER)
{
    struct call call = CALL(CL_COMMAND_COPY_BUFFER_RECT);
    struct bt_rectangle source = {from_origin, from_row_pitch, from_slice_pitch};
    struct bt_rectangle target = {to_origin, to_row_pitch, to_slice_pitch};
    return begin(&call)
               ?: end(&call, bt_copy_rectangle(&call.enqueue, from, to, region, source, target));
}

static cl_int CL_API_CALL copy_to_image(BEFORE, cl_mem from, cl_mem image, size_t offset,
                                        const size_t *origin, const size_t *region, AFTER)
{
    struct call call = CALL(CL_COMMAND_COPY_BUFFER_TO_IMAGE);
    return begin(&call)
               ?: end(&call, bt_copy_image_with_buffer(&call.enqueue, image, origin, region, from,
                                                       offset));
}

static cl_int CL_API_CALL copy_from_image(BEFORE, cl_mem image, cl_mem to, const size_t *origin,
                                          const size_t *region, size_t offset, AFTER)
{
    struct call call = CALL(CL_COMMAND_COPY_IMAGE_TO_BUFFER);
    return begin(&call)
               ?: end(&call,
                      bt_copy_image_with_buffer(&call.enqueue, image, origin, region, to, offset));
}

static cl_int CL_API_CALL copy_image(BEFORE, cl_mem from, cl_mem to, const size_t *from_origin,
                                     const size_t *to_origin, const size_t *region, AFTER)
{
    struct call call = CALL(CL_COMMAND_COPY_IMAGE);
    return begin(&call)
               ?: end(&call,
                      bt_copy_image(&call.enqueue, from, to, from_origin, to_origin, region));
}

static cl_int CL_API_CALL copy_pointers(BEFORE, void *to, const void *from, size_t size, AFTER)
{
    struct call call = CALL(CL_COMMAND_SVM_MEMCPY);
    return begin(&call) ?: end(&call, bt_copy_pointers(&call.enqueue, to, from, size));
}

static cl_int CL_API_CALL fill_buffer(BEFORE, cl_mem to, const void *pattern, size_t pattern_size,
                                      size_t offset, size_t size, AFTER)
{
    struct call call = CALL(CL_COMMAND_FILL_BUFFER);
    return begin(&call)
               ?: end(&call,
                      bt_fill_buffer(&call.enqueue, to, pattern, pattern_size, offset, size));
}

static cl_int CL_API_CALL fill_image(BEFORE, cl_mem image, const void *colour, const size_t *origin,
                                     const size_t *region, AFTER)
{
    struct call call = CALL(CL_COMMAND_FILL_IMAGE);
    return begin(&call) ?: end(&call, bt_fill_image(&call.enqueue, image, colour, origin, region));
}

static cl_int CL_API_CALL fill_pointer(BEFORE, void *to, const void *pattern, size_t pattern_size,
                                       size_t size, AFTER)
{
    struct call call = CALL(CL_COMMAND_SVM_MEMFILL);
    return begin(&call)
               ?: end(&call, bt_fill_pointer(&call.enqueue, to, pattern, pattern_size, size));
}

/* ---- Kernels ---- */

static cl_int record_launch(const struct call *call, cl_kernel kernel,
                            const struct bt_given_range *range)
{
    cl_command_buffer_khr buffer = call->buffer;
    cl_context context = buffer->queue->context;
    struct bt_property_list list = {0};
    cl_bitfield fields = BT_UPDATABLE_FIELDS, asserts = 0;
    if (!bt_read_properties(call->properties, &list, CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                            &fields, CL_MUTABLE_DISPATCH_ASSERTS_KHR, &asserts) ||
        fields & ~(cl_bitfield)BT_UPDATABLE_FIELDS)
        return bt_fail(context, CL_INVALID_VALUE, "a kernel's property is unknown or repeated");
    if ((asserts || buffer->asserts) && !range->local_size)
        return bt_fail(context, CL_INVALID_VALUE,
                       "an assertion about the number of work-groups needs a local size");

    struct bt_launch_setup setup = {.kernel = kernel, .has_local_size = range->local_size};
    bool may_lack_arguments =
        buffer->flags & CL_COMMAND_BUFFER_MUTABLE_KHR && fields & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
    cl_mutable_command_khr command;
    cl_int err = bt_check_launch(buffer->queue, kernel, range, may_lack_arguments, &setup.range);
    if (err != CL_SUCCESS ||
        (err = bt_record_launch(buffer, call->after, setup, &command)) != CL_SUCCESS)
        return err;

    command->properties = list;
    command->updatable = fields;
    if (call->handle)
        *call->handle = command;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL launch(BEFORE, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                 const size_t *global_size, const size_t *local_size, AFTER)
{
    struct call call = CALL(CL_COMMAND_NDRANGE_KERNEL);
    struct bt_given_range range = {dimensions, offset, global_size, local_size};
    return begin(&call) ?: end(&call, record_launch(&call, kernel, &range));
}

const struct bt_named_function bt_recording_functions[] = {
    BT_NAMED(clCommandBarrierWithWaitListKHR, barrier),
    BT_NAMED(clCommandCopyBufferKHR, copy_buffer),
    BT_NAMED(clCommandCopyBufferRectKHR, copy_rectangle),
    BT_NAMED(clCommandCopyBufferToImageKHR, copy_to_image),
    BT_NAMED(clCommandCopyImageToBufferKHR, copy_from_image),
    BT_NAMED(clCommandCopyImageKHR, copy_image),
    BT_NAMED(clCommandSVMMemcpyKHR, copy_pointers),
    BT_NAMED(clCommandFillBufferKHR, fill_buffer),
    BT_NAMED(clCommandFillImageKHR, fill_image),
    BT_NAMED(clCommandSVMMemFillKHR, fill_pointer),
    BT_NAMED(clCommandNDRangeKernelKHR, launch),
    {0},
};
