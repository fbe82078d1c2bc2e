#include "core/queue/queue.h"

#include "core/context.h"
#include "core/trace/trace.h"
#include "scheduler/graph/queue_trigger.h"

#include <pthread.h>
#include <stdlib.h>

/* Guards every context's list of queues, so that fork() can take it. It comes before their locks.
 */
static pthread_mutex_t lists_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_lists(void)
{
    pthread_mutex_lock(&lists_lock);
}

static void unlock_lists(void)
{
    pthread_mutex_unlock(&lists_lock);
}

__attribute__((constructor)) static void keep_lists_whole_in_forks(void)
{
    pthread_atfork(lock_lists, unlock_lists, unlock_lists);
}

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

void bt_queue_avoid_contention(cl_command_queue queue)
{
    const struct bt_device *device = &queue->device->device;
    if (!device->kind->is_contended || !device->kind->is_contended(queue->sched.executor) ||
        !bt_sched_queue_is_empty(&queue->sched))
        return;
    struct bt_executor *executor = take_executor(device, queue->sched.priority);
    if (bt_executor_prepare(executor) == CL_SUCCESS)
        executor = atomic_exchange(&queue->sched.executor, executor);
    return_executor(device, executor);
}

static void destroy(struct bt_object *object)
{
    cl_command_queue queue = (cl_command_queue)object;
    lock_lists();
    bt_ring_remove(&queue->in_context);
    unlock_lists();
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
    lock_lists();
    bt_ring_append(&context->queues, &queue->in_context);
    unlock_lists();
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

void bt_list_unsettled(cl_context context, struct bt_buffer *list)
{
    struct bt_node **unlisted = NULL;
    size_t count = 0;
    lock_lists();
    for (struct bt_link *link = context->queues.next; link != &context->queues && !list->failed;
         link = link->next) {
        struct bt_sched_queue *queue =
            &BT_CONTAINER_OF(link, struct _cl_command_queue, in_context)->sched;
        if (!bt_sched_queue_usable(queue))
            continue;
        free(unlisted);
        if ((unlisted = bt_sched_queue_snapshot(queue, &count)))
            bt_buffer_append(list, unlisted, count * sizeof *unlisted);
        list->failed |= !unlisted;
    }
    unlock_lists();

    /* Not under the lock, since the last reference to a command may be the last to its queue. */
    for (size_t i = 0; list->failed && unlisted && i < count; i++)
        bt_node_release(unlisted[i]);
    free(unlisted);
}
