/* Native kernels: functions of the application's that run as commands. */
#include "api/memory_checks.h"

#include <string.h>

struct arguments {
    const char *block;
    size_t size;
    cl_uint buffer_count;
    const cl_mem *buffers;
    const void **locations; /* in the block, where each buffer's address goes */
};

static cl_int check_arguments(const struct bt_enqueue *enqueue, const struct arguments *given)
{
    cl_context context = enqueue->queue->context;
    if (!given->block != !given->size || given->size > PTRDIFF_MAX / 2 ||
        !given->buffer_count != !given->buffers || !given->buffer_count != !given->locations)
        return bt_fail(context, CL_INVALID_VALUE,
                       "a native kernel's lists and their sizes disagree");

    for (cl_uint i = 0; i < given->buffer_count; i++) {
        size_t offset = (uintptr_t)given->locations[i] - (uintptr_t)given->block;
        if (offset > given->size || given->size - offset < sizeof(void *))
            return bt_fail(context, CL_INVALID_VALUE,
                           "the place for buffer %u is outside the arguments", i);

        cl_int err = given->buffers[i] ? bt_check_buffer(enqueue, given->buffers[i]) : CL_SUCCESS;
        if (err != CL_SUCCESS)
            return err;
    }
    return CL_SUCCESS;
}

static cl_int enqueue_call(const struct bt_enqueue *enqueue, void (*function)(void *),
                           const struct arguments *given)
{
    struct bt_command_plan plan = {.work = enqueue->queue->device->device.ops->call,
                                   .units = 1,
                                   .payload_size = sizeof(struct bt_call) + given->size,
                                   .retained_count = given->buffer_count};
    cl_event command = bt_command_new(enqueue, &plan);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_call *call = bt_command_payload(command);
    *call = (struct bt_call){function, given->block != NULL};
    if (given->block)
        memcpy(call->arguments, given->block, given->size);

    for (cl_uint i = 0; i < given->buffer_count; i++) {
        cl_mem buffer = given->buffers[i];
        void *address = buffer ? buffer->address : NULL;
        memcpy(call->arguments + ((const char *)given->locations[i] - given->block), &address,
               sizeof address);
        if (buffer)
            bt_command_retain(command, buffer);
    }
    return bt_command_submit(command, enqueue);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueNativeKernel(
    cl_command_queue command_queue, void(CL_CALLBACK *user_func)(void *), void *args,
    size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list, const void **args_mem_loc,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_NATIVE_KERNEL, false);
    struct arguments given = {args, cb_args, num_mem_objects, mem_list, args_mem_loc};
    cl_int err = bt_check_enqueue(&enqueue);
    if (err == CL_SUCCESS)
        err = user_func ? check_arguments(&enqueue, &given) : CL_INVALID_VALUE;
    return err == CL_SUCCESS ? enqueue_call(&enqueue, user_func, &given) : err;
}
