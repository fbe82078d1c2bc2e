#include "core/queue/queue.h"

#include "core/context.h"
#include "core/trace/trace.h"
#include "scheduler/graph/queue_trigger.h"

#include <stdlib.h>

static struct bt_executor *take_executor(const struct bt_device *device, enum bt_priority priority)
{
    return device->kind->take_executor ? device->kind->take_executor(device, priority)
                                       : device->executor;
}

static void return_executor(const struct bt_device *device, struct bt_executor *executor)
{
    if (device->kind->return_executor)
        device->kind->return_executor(executor);
}

static void destroy(struct bt_object *object)
{
    cl_command_queue queue = (cl_command_queue)object;
    if (queue->sched.trigger && bt_sched_queue_usable(&queue->sched))
        bt_set_queue_trigger(&queue->sched, NULL);
    if (bt_is_tracing())
        bt_trace_forget(queue);
    return_executor(&queue->device->device, queue->sched.executor);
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
    struct bt_executor *executor = take_executor(&device->device, options->priority);
    cl_int err = bt_sched_queue_init(&queue->sched, executor, options->priority, options->may_spin);
    if (err != CL_SUCCESS) {
        return_executor(&device->device, executor);
        free(queue);
        const char *failure = bt_failure_of(device);
        return failure ? bt_fail(context, err, "%s", failure) : err;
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
