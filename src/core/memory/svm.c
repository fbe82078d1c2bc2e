#include "core/memory/svm.h"

#include "core/memory/allocation.h"
#include "core/queue/queue.h"
#include "devices/transfer.h"

#include <string.h>

void bt_svm_free(cl_context context, void *pointer)
{
    if (pointer && !bt_free(context, pointer, false))
        bt_fail(context, CL_INVALID_VALUE, "%p is not a live shared allocation of this context",
                pointer);
}

struct free_job {
    cl_command_queue queue; /* retained by the command */
    bt_svm_free_fn *function;
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static void run_free(void *arguments)
{
    struct free_job *job = arguments;
    if (job->function) {
        job->function(job->queue, job->count, job->pointers, job->user_data);
    } else {
        for (cl_uint i = 0; i < job->count; i++)
            bt_svm_free(job->queue->context, job->pointers[i]);
    }
}

cl_int bt_enqueue_svm_free(const struct bt_enqueue *enqueue, void *const *pointers, cl_uint count,
                           bt_svm_free_fn *function, void *user_data)
{
    cl_device_id own = enqueue->queue->device;
    const struct bt_device *device = &bt_device_for(own, own->device.kind->release)->device;
    cl_int err = bt_executor_prepare(device->executor);
    if (err != CL_SUCCESS)
        return err;

    size_t list_size = count * sizeof *pointers;
    struct bt_command_plan plan = {.work = device->kind->release,
                                   .executor = device->executor,
                                   .units = 1,
                                   .payload_size =
                                       sizeof(struct bt_call) + sizeof(struct free_job) + list_size,
                                   .retained_count = 1};
    cl_event command = bt_command_new(enqueue, &plan);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_call *call = bt_command_payload(command);
    *call = (struct bt_call){run_free, true};
    struct free_job *job = (struct free_job *)call->arguments;
    *job = (struct free_job){enqueue->queue, function, user_data, count};
    if (count)
        memcpy(job->pointers, pointers, list_size);
    bt_command_retain(command, enqueue->queue);
    return bt_command_submit(command, enqueue);
}
