/* Command queues. */
#include "core/queue/queue.h"

#include "api/reply.h"
#include "core/context.h"

#include <string.h>

enum {
    HOST_PROPERTIES = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
    DEVICE_PROPERTIES = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
};

static const struct bt_queue_options default_options = {.priority = BT_MEDIUM, .may_spin = true};

/* A queue on the device is a valid thing to ask for, but not supported. */
static cl_int check_flags(cl_command_queue_properties flags)
{
    if (flags & ~(cl_command_queue_properties)(HOST_PROPERTIES | DEVICE_PROPERTIES))
        return CL_INVALID_VALUE;
    if (!(flags & DEVICE_PROPERTIES))
        return CL_SUCCESS;
    bool consistent = flags & CL_QUEUE_ON_DEVICE && flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return consistent ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE;
}

static cl_int apply_property(struct bt_queue_options *options, cl_queue_properties name,
                             cl_queue_properties value)
{
    switch (name) {
    case CL_QUEUE_PROPERTIES: options->properties = value; return check_flags(value);
    case CL_QUEUE_PRIORITY_KHR:
        switch (value) {
        case CL_QUEUE_PRIORITY_HIGH_KHR: options->priority = BT_HIGH; return CL_SUCCESS;
        case CL_QUEUE_PRIORITY_MED_KHR: options->priority = BT_MEDIUM; return CL_SUCCESS;
        case CL_QUEUE_PRIORITY_LOW_KHR: options->priority = BT_LOW; return CL_SUCCESS;
        default: return CL_INVALID_VALUE;
        }
    case CL_QUEUE_THROTTLE_KHR:
        options->may_spin =
            value == CL_QUEUE_THROTTLE_HIGH_KHR || value == CL_QUEUE_THROTTLE_MED_KHR;
        return options->may_spin || value == CL_QUEUE_THROTTLE_LOW_KHR ? CL_SUCCESS
                                                                       : CL_INVALID_VALUE;
    default: return CL_INVALID_VALUE;
    }
}

static cl_int parse_properties(const cl_queue_properties *list, struct bt_queue_options *options)
{
    size_t length = 0;
    bool has_size = false;
    for (; list[length]; length += 2) {
        for (size_t earlier = 0; earlier < length; earlier += 2)
            if (list[earlier] == list[length])
                return CL_INVALID_VALUE;
        /* A size is only for a queue on the device, which a later entry may still ask for. */
        bool is_size = list[length] == CL_QUEUE_SIZE;
        has_size |= is_size;
        cl_int err = is_size ? CL_SUCCESS : apply_property(options, list[length], list[length + 1]);
        if (err != CL_SUCCESS)
            return err;
    }
    if (has_size)
        return CL_INVALID_VALUE;
    options->list_length = length + 1;
    memcpy(options->list, list, options->list_length * sizeof *list);
    return CL_SUCCESS;
}

static cl_command_queue create(cl_context context, cl_device_id device,
                               const struct bt_queue_options *options, cl_int options_error,
                               cl_int *errcode_ret)
{
    cl_command_queue queue = NULL;
    cl_int err;
    if (!bt_is(context, BT_CONTEXT))
        err = CL_INVALID_CONTEXT;
    else if (!bt_is(device, BT_DEVICE) || !bt_context_has_device(context, device))
        err = bt_fail(context, CL_INVALID_DEVICE, "the queue's device is not in its context");
    else if (options_error != CL_SUCCESS)
        err =
            bt_fail(context, options_error, "a queue property is unknown, repeated or unsupported");
    else
        err = bt_queue_new(context, device, options, &queue);
    return bt_made(queue, err, errcode_ret);
}

CL_API_ENTRY cl_command_queue CL_API_CALL
clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                   const cl_queue_properties *properties, cl_int *errcode_ret)
{
    struct bt_queue_options options = default_options;
    cl_int err = properties ? parse_properties(properties, &options) : CL_SUCCESS;
    return create(context, device, &options, err, errcode_ret);
}

CL_API_ENTRY cl_command_queue CL_API_CALL
clCreateCommandQueue(cl_context context, cl_device_id device,
                     cl_command_queue_properties properties, cl_int *errcode_ret)
{
    struct bt_queue_options options = default_options;
    options.properties = properties;
    return create(context, device, &options, check_flags(properties), errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainCommandQueue(cl_command_queue command_queue)
{
    if (!bt_is(command_queue, BT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    bt_retain(command_queue);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseCommandQueue(cl_command_queue command_queue)
{
    if (!bt_is_releasable(command_queue, BT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    bt_queue_release(command_queue);
    return CL_SUCCESS;
}

static cl_int queue_info(cl_command_queue queue, cl_command_queue_info name,
                         const struct bt_reply *r)
{
    const struct bt_queue_options *options = &queue->created_with;
    switch (name) {
    case CL_QUEUE_CONTEXT: return BT_REPLY(r, cl_context, queue->context);
    case CL_QUEUE_DEVICE: return BT_REPLY(r, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES: return BT_REPLY(r, cl_command_queue_properties, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return bt_reply_bytes(r, options->list, options->list_length * sizeof *options->list);
    case CL_QUEUE_DEVICE_DEFAULT: return BT_REPLY(r, cl_command_queue, NULL);
    case CL_QUEUE_SIZE: return CL_INVALID_COMMAND_QUEUE; /* it is not a queue on the device */
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetCommandQueueInfo(cl_command_queue command_queue,
                                                      cl_command_queue_info param_name,
                                                      size_t param_value_size, void *param_value,
                                                      size_t *param_value_size_ret)
{
    if (!bt_is(command_queue, BT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    return queue_info(command_queue, param_name,
                      &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}

/* Each command keeps the properties that it was enqueued with. Nothing needs to wait here: one that
 * was enqueued in order follows all earlier commands, and holds back all later ones. */
CL_API_ENTRY cl_int CL_API_CALL
clSetCommandQueueProperty(cl_command_queue command_queue, cl_command_queue_properties properties,
                          cl_bool enable, cl_command_queue_properties *old_properties)
{
    if (!bt_is(command_queue, BT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (properties & ~(cl_command_queue_properties)HOST_PROPERTIES)
        return CL_INVALID_VALUE;
    cl_command_queue_properties old =
        enable ? atomic_fetch_or(&command_queue->properties, properties)
               : atomic_fetch_and(&command_queue->properties, ~properties);
    if (old_properties)
        *old_properties = old;
    return CL_SUCCESS;
}

/* Commands start without it, but an inline one may be kept back for some microseconds. */
CL_API_ENTRY cl_int CL_API_CALL clFlush(cl_command_queue command_queue)
{
    if (!bt_is_live_queue(command_queue))
        return CL_INVALID_COMMAND_QUEUE;
    bt_executor_flush(command_queue->sched.executor);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clFinish(cl_command_queue command_queue)
{
    if (!bt_is_live_queue(command_queue))
        return CL_INVALID_COMMAND_QUEUE;
    bt_sched_queue_finish(&command_queue->sched);
    return bt_failure_report(command_queue, true);
}
