#include "core/memory/native_kernel.h"

#include "core/memory/use.h"
#include "core/queue/queue.h"
#include "devices/transfer.h"

#include <string.h>

cl_int bt_enqueue_native_kernel(const struct bt_enqueue *enqueue, void (*function)(void *),
                                const struct bt_native_arguments *arguments)
{
    cl_device_id device =
        bt_device_for(enqueue->queue->device, enqueue->queue->device->device.kind->call);
    const cl_mem *buffers = arguments->buffers;
    cl_int err = device == enqueue->queue->device ? CL_SUCCESS
                                                  : bt_executor_prepare(device->device.executor);
    if (err != CL_SUCCESS ||
        (err = bt_memory_prepare_all(buffers, arguments->buffer_count, device)) != CL_SUCCESS)
        return err;
    struct bt_command_plan plan = {.work = device->device.kind->call,
                                   .executor = device->device.executor,
                                   .units = 1,
                                   .payload_size = sizeof(struct bt_call) + arguments->size};
    cl_event command = bt_command_new_using(enqueue, &plan, arguments->buffer_count);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_call *call = bt_command_payload(command);
    *call = (struct bt_call){function, arguments->block != NULL};
    if (arguments->block)
        memcpy(call->arguments, arguments->block, arguments->size);

    for (cl_uint i = 0; i < arguments->buffer_count; i++) {
        char *address = NULL;
        if (buffers[i]) {
            struct bt_memory_use use = bt_use_of_whole(buffers[i], bt_kernel_access(buffers[i]));
            address = bt_command_use(command, device, &use);
        }
        memcpy(call->arguments + ((const char *)arguments->locations[i] - arguments->block),
               &address, sizeof address);
    }
    return bt_command_submit(command, enqueue);
}
