/* cl_khr_command_buffer: making, enqueueing and asking about buffers. recording.c fills them. */
#include "api/command_buffer.h"

#include "api/device_info.h"
#include "api/enqueue.h"

#include <string.h>

cl_int bt_command_buffer_info(BT_UNUSED cl_device_id device, cl_device_info name,
                              const struct bt_reply *r)
{
    switch (name) {
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
        return BT_REPLY(r, cl_device_command_buffer_capabilities_khr,
                        CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                            CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
    case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
        return BT_REPLY(r, cl_command_queue_properties,
                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
        return BT_REPLY(r, cl_command_queue_properties, 0);
    case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR:
        return BT_REPLY(r, cl_mutable_dispatch_fields_khr, BT_UPDATABLE_FIELDS);
    default: return BT_UNANSWERED;
    }
}

bool bt_read_properties(const cl_properties *given, struct bt_property_list *copy,
                        cl_properties name, cl_bitfield *value, cl_properties asserts_name,
                        cl_bitfield *asserts)
{
    size_t length = 0;
    for (; given && given[length]; length += 2) {
        bool is_repeated = length > 2 || (length == 2 && given[2] == given[0]);
        if (is_repeated || (given[length] != name && given[length] != asserts_name))
            return false;
        *(given[length] == name ? value : asserts) = given[length + 1];
    }
    copy->length = given ? length + 1 : 0;
    if (given)
        memcpy(copy->entries, given, copy->length * sizeof *given);
    return !(*asserts & ~(cl_bitfield)CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR);
}

CL_API_ENTRY cl_command_buffer_khr CL_API_CALL
clCreateCommandBufferKHR(cl_uint num_queues, const cl_command_queue *queues,
                         const cl_command_buffer_properties_khr *properties, cl_int *errcode_ret)
{
    const cl_bitfield known =
        CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR;
    if (num_queues != 1 || !queues)
        return bt_made(NULL, CL_INVALID_VALUE, errcode_ret);
    if (!bt_is_live_queue(*queues))
        return bt_made(NULL, CL_INVALID_COMMAND_QUEUE, errcode_ret);

    struct bt_property_list list = {0};
    cl_bitfield flags = 0, asserts = 0;
    if (!bt_read_properties(properties, &list, CL_COMMAND_BUFFER_FLAGS_KHR, &flags,
                            CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, &asserts) ||
        flags & ~known)
        return bt_made(NULL,
                       bt_fail((*queues)->context, CL_INVALID_VALUE,
                               "a command buffer's property is unknown or repeated"),
                       errcode_ret);

    cl_command_buffer_khr buffer = bt_command_buffer_new(*queues);
    if (!buffer)
        return bt_made(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
    buffer->properties = list;
    buffer->flags = flags;
    buffer->asserts = asserts;
    return bt_made(buffer, CL_SUCCESS, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainCommandBufferKHR(cl_command_buffer_khr command_buffer)
{
    if (!bt_is(command_buffer, BT_COMMAND_BUFFER))
        return CL_INVALID_COMMAND_BUFFER_KHR;
    bt_retain(command_buffer);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseCommandBufferKHR(cl_command_buffer_khr command_buffer)
{
    if (!bt_is_releasable(command_buffer, BT_COMMAND_BUFFER))
        return CL_INVALID_COMMAND_BUFFER_KHR;
    bt_release(command_buffer);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clFinalizeCommandBufferKHR(cl_command_buffer_khr command_buffer)
{
    if (!bt_is(command_buffer, BT_COMMAND_BUFFER))
        return CL_INVALID_COMMAND_BUFFER_KHR;

    pthread_mutex_lock(&command_buffer->lock);
    cl_int err = command_buffer->state
                     ? bt_fail(command_buffer->queue->context, CL_INVALID_OPERATION,
                               "the command buffer has been finalised already")
                     : bt_command_buffer_finalize(command_buffer);
    pthread_mutex_unlock(&command_buffer->lock);
    return err;
}

static cl_int check_substitute(cl_command_queue own, cl_uint count, const cl_command_queue *queues)
{
    if (count != (queues != NULL))
        return bt_fail(own->context, CL_INVALID_VALUE, "a replay takes one queue, or none");
    if (!queues)
        return CL_SUCCESS;
    if (!bt_is(*queues, BT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if ((*queues)->context != own->context)
        return bt_fail(own->context, CL_INVALID_CONTEXT,
                       "the queue and the command buffer are of different contexts");
    if ((*queues)->device != own->device)
        return bt_fail(own->context, CL_INVALID_DEVICE,
                       "the command buffer was recorded for another device");
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueCommandBufferKHR(
    cl_uint num_queues, cl_command_queue *queues, cl_command_buffer_khr command_buffer,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    if (!bt_is(command_buffer, BT_COMMAND_BUFFER))
        return CL_INVALID_COMMAND_BUFFER_KHR;
    cl_int err = check_substitute(command_buffer->queue, num_queues, queues);
    if (err != CL_SUCCESS)
        return err;

    cl_command_queue command_queue = queues ? *queues : command_buffer->queue;
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_COMMAND_BUFFER_KHR, false);
    err = bt_check_enqueue(&enqueue);
    return err == CL_SUCCESS ? bt_command_buffer_enqueue(command_buffer, &enqueue) : err;
}

static cl_int buffer_info(cl_command_buffer_khr buffer, cl_command_buffer_info_khr name,
                          const struct bt_reply *r)
{
    const struct bt_property_list *list = &buffer->properties;
    switch (name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return BT_REPLY(r, cl_uint, 1);
    case CL_COMMAND_BUFFER_QUEUES_KHR: return BT_REPLY(r, cl_command_queue, buffer->queue);
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return BT_REPLY(r, cl_context, buffer->queue->context);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
        return BT_REPLY(r, cl_uint, buffer->object.references);
    case CL_COMMAND_BUFFER_STATE_KHR:
        return BT_REPLY(r, cl_command_buffer_state_khr, bt_command_buffer_state(buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return bt_reply_bytes(r, list->entries, list->length * sizeof *list->entries);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetCommandBufferInfoKHR(cl_command_buffer_khr command_buffer,
                                                          cl_command_buffer_info_khr param_name,
                                                          size_t param_value_size,
                                                          void *param_value,
                                                          size_t *param_value_size_ret)
{
    if (!bt_is(command_buffer, BT_COMMAND_BUFFER))
        return CL_INVALID_COMMAND_BUFFER_KHR;

    struct bt_reply reply = {param_value_size, param_value, param_value_size_ret};
    pthread_mutex_lock(&command_buffer->lock);
    cl_int err = buffer_info(command_buffer, param_name, &reply);
    pthread_mutex_unlock(&command_buffer->lock);
    return err;
}
