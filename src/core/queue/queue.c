#include "core/queue/queue.h"

#include "core/device.h"
#include "core/trace/trace.h"

#include <stdlib.h>

static void destroy(struct bt_object *object)
{
    cl_command_queue queue = (cl_command_queue)object;
    if (bt_is_tracing())
        bt_trace_forget(queue);
    bt_release_internal(queue->device);
    bt_release_internal(queue->context);
    bt_object_free(queue);
}

cl_int bt_queue_new(cl_context context, cl_device_id device, const struct bt_queue_options *options,
                    cl_command_queue *queue_ret)
{
    cl_command_queue queue = aligned_alloc(BT_CACHE_LINE, sizeof *queue);
    if (!queue)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int err = bt_sched_queue_init(&queue->sched, device->device.executor, options->priority,
                                     options->may_spin);
    if (err != CL_SUCCESS) {
        free(queue);
        return err;
    }

    bt_object_init(queue, BT_QUEUE, destroy);
    bt_retain_internal(queue->context = context);
    bt_retain_internal(queue->device = device);
    queue->properties = options->properties;
    queue->failures = (struct bt_failures){0};
    queue->created_with = *options;
    queue->pool = (struct bt_event_pool){.owner = queue};
    *queue_ret = queue;
    return CL_SUCCESS;
}

void bt_queue_release(cl_command_queue queue)
{
    if (atomic_fetch_sub(&queue->object.references, 1) != 1)
        return;
    bt_event_pool_close(&queue->pool);
    bt_release_internal(queue);
}
