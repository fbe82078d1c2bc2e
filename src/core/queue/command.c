/* A command is one block from its queue's pool:
 *
 *     event | objects that it retains | preparation | edges | payload
 */
#include "core/queue/command.h"

#include "core/context.h"
#include "core/leak_tracker.h"
#include "core/queue/event.h"
#include "core/queue/queue.h"
#include "core/trace/trace.h"
#include "os/cpu.h"
#include "scheduler/graph/graph.h"
#include "util/log.h"

#include <stdlib.h>
#include <string.h>

enum { PAYLOAD_ALIGNMENT = 16, MAX_RETAINED_SEARCHED = 8, MAX_TRANSFERRED = 1024 };
enum { MAX_NOTED_SIZE = (1 << 29) - 1 };

struct command {
    struct _cl_event event;
    unsigned order : 2; /* an enum bt_order */
    unsigned is_indirect : 1;
    unsigned size : 29; /* it saturates, far above the pool's largest block */
    unsigned retained_count;
    struct reference {
        struct bt_object *object;
        unsigned count;
    } retained[];
};

static struct command *command_of(cl_event event)
{
    return BT_CONTAINER_OF(event, struct command, event);
}

/* An object's count of references would move between the enqueuing core and the worker's with every
 * command of a stream. So a command leaves its references to the next, if that has the same
 * objects. */
static bool transfer_reference(struct reference reference, struct command *recipient)
{
    for (unsigned i = 0; i < BT_MIN(recipient->retained_count, MAX_RETAINED_SEARCHED); i++) {
        if (recipient->retained[i].object == reference.object &&
            reference.count < MAX_TRANSFERRED) {
            recipient->retained[i].count += reference.count;
            return true;
        }
    }
    return false;
}

static void release_resources(struct bt_node *node, struct bt_node *recipient)
{
    struct command *command = command_of(bt_event_of(node));
    for (unsigned i = 0; i < command->retained_count; i++) {
        struct reference reference = command->retained[i];
        if (recipient && transfer_reference(reference, command_of(bt_event_of(recipient))))
            continue;
        if (reference.count > 1)
            reference.object->internal_references -= reference.count - 1;
        bt_release_internal(reference.object);
    }
}

static void destroy(struct bt_node *node)
{
    cl_event event = bt_event_of(node);
    bt_leak_tracker_remove(event);
    if (bt_is_tracing())
        bt_trace_forget(event);
    if (node->outcome == CL_KERNEL_FAULT_EXT)
        free(bt_fault_text(event, node->outcome));
    /* Volatile, so that a stale handle fails even if the block is freed next. */
    *(volatile enum bt_kind *)&event->object.kind = BT_DEAD;
    bt_event_pool_give(&event->queue->pool, event, command_of(event)->size);
}

/* A kernel's fault has its message, and is no more the queue's error than a cancel is. */
static void faulted(struct bt_node *node)
{
    cl_event event = bt_event_of(node);
    const char *text = bt_fault_text(event, node->outcome);
    if (!text) {
        bt_failure_note(event, node->outcome);
        return;
    }
    bt_log_fault(text);
    if (event->context->notify)
        event->context->notify(text, NULL, 0, event->context->notify_data);
}

/* The preparation's size stands between it and the edges. */
static struct bt_preparation *preparation_of(struct bt_node *node)
{
    size_t *size = (size_t *)node->edges - 1;
    return (struct bt_preparation *)((char *)size - *size);
}

static void clear_preparation(struct bt_node *node, size_t size)
{
    ((size_t *)node->edges)[-1] = size;
    memset(preparation_of(node), 0, size);
}

static enum bt_order order_of(const struct bt_enqueue *enqueue, bool out_of_order)
{
    if (!out_of_order)
        return BT_IN_ORDER;
    bool is_barrier = enqueue->type == CL_COMMAND_BARRIER;
    bool is_marker = enqueue->type == CL_COMMAND_MARKER;
    return (is_barrier ? BT_BLOCKS_LATER : 0) |
           ((is_barrier || is_marker) && !enqueue->wait_count ? BT_FOLLOWS_ALL : 0);
}

cl_event bt_command_new(const struct bt_enqueue *enqueue, const struct bt_command_plan *plan)
{
    static const struct bt_node_owner owners[] = {
        {release_resources, destroy, faulted, NULL},
        {release_resources, destroy, faulted, preparation_of},
    };
    cl_command_queue queue = enqueue->queue;
    cl_command_queue_properties properties = BT_LOAD_RELAXED(&queue->properties);
    enum bt_order order = order_of(enqueue, properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);

    size_t edge_count =
        (size_t)enqueue->wait_count + plan->prerequisite_count + !(order & BT_FOLLOWS_ALL);
    size_t edges_at = sizeof(struct command) + plan->retained_count * sizeof(struct reference);
    if (plan->preparation_size)
        edges_at += plan->preparation_size + sizeof(size_t);
    size_t payload_at =
        bt_round_up(edges_at + edge_count * sizeof(struct bt_edge), PAYLOAD_ALIGNMENT);
    if (plan->payload_size > PTRDIFF_MAX - payload_at)
        return NULL;
    size_t size = payload_at + plan->payload_size;
    bt_prefetch(&queue->sched.tail_lock, 1);
    struct command *command = bt_event_pool_take(&queue->pool, size);
    if (!command)
        return NULL;

    command->order = order;
    command->is_indirect = plan->is_indirect;
    command->retained_count = 0;
    command->size = BT_MIN(size, MAX_NOTED_SIZE);

    cl_event event = &command->event;
    bt_object_init(event, BT_EVENT, NULL);
    event->context = queue->context;
    event->queue = queue;
    event->type = enqueue->type;
    atomic_init(&event->unseen_failure, 0);

    struct bt_node *node = &event->node;
    bt_node_init(node, &owners[plan->preparation_size != 0]);
    node->work = plan->work;
    node->executor = plan->executor;
    BT_STORE_RELAXED(&node->units, plan->units);
    node->edges = (struct bt_edge *)((char *)command + edges_at);
    node->payload = (char *)command + payload_at;
    node->timed = properties & CL_QUEUE_PROFILING_ENABLE;
    if (plan->preparation_size)
        clear_preparation(node, plan->preparation_size);
    if (enqueue->capture)
        enqueue->capture->payload_size = plan->payload_size;
    else if (bt_is_tracing())
        bt_trace_event(event, enqueue, plan->kernel);
    return event;
}

void bt_command_allow_inline(cl_event command)
{
    command->node.may_run_inline = true;
}

void *bt_command_payload(cl_event command)
{
    return command->node.payload;
}

struct bt_preparation *bt_command_preparation(cl_event command)
{
    return preparation_of(&command->node);
}

void bt_command_retain(cl_event command, void *handle)
{
    struct command *owner = command_of(command);
    owner->retained[owner->retained_count++] = (struct reference){handle, 1};
    bt_retain_internal(handle);
}

bool bt_command_is_indirect(cl_event command)
{
    return command_of(command)->is_indirect;
}

void *bt_command_retained(cl_event command, unsigned index)
{
    const struct command *owner = command_of(command);
    return index < owner->retained_count ? owner->retained[index].object : NULL;
}

void bt_capture_release(struct bt_capture *capture)
{
    if (capture->prerequisite)
        bt_node_release(capture->prerequisite);
    if (capture->command) {
        release_resources(&capture->command->node, NULL);
        bt_node_release(&capture->command->node);
    }
}

static void join_graph(struct command *command, const struct bt_enqueue *enqueue,
                       struct bt_node *const *prerequisites, size_t count)
{
    struct bt_node *node = &command->event.node;
    struct bt_worklist worklist = {0};
    bt_queue_avoid_contention(enqueue->queue);
    bt_node_prepare(node, &enqueue->queue->sched);
    for (cl_uint i = 0; i < enqueue->wait_count; i++)
        bt_node_add_edge(node, &enqueue->wait_list[i]->node, BT_WAIT_EDGE, &worklist);
    for (size_t i = 0; i < count; i++)
        bt_node_add_edge(node, prerequisites[i], BT_PART_EDGE, &worklist);
    bt_node_submit(node, command->order, &worklist);
}

static cl_int block_on(cl_event command)
{
    struct bt_node *node = &command->node;
    bt_wait(node, BT_AT_SETTLING);
    cl_int status = bt_event_tell_status(command);
    if (status == CL_COMPLETE)
        return bt_failure_report(command->queue, false);
    if (node->started || !node->stop ||
        (status == CL_CANCELLED_EXT && node->is_cancelled_with_queue))
        return status;

    /* This error is also word of the fault that caused it. */
    if (node->fault)
        bt_failure_report(command->queue, false);
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

cl_int bt_command_submit(cl_event command, const struct bt_enqueue *enqueue)
{
    return bt_command_submit_after(command, enqueue, NULL, 0);
}

cl_int bt_command_submit_after(cl_event command, const struct bt_enqueue *enqueue,
                               struct bt_node *const *prerequisites, size_t count)
{
    if (enqueue->capture) {
        assert(count <= 1);
        enqueue->capture->command = command;
        if (count)
            bt_node_retain(enqueue->capture->prerequisite = *prerequisites);
        return CL_SUCCESS;
    }

    bt_leak_tracker_add(command);
    /* Before it can fail, which looks at the references. */
    if (!enqueue->event_ret && !enqueue->blocking)
        BT_STORE_RELAXED(&command->object.references, 0);
    join_graph(command_of(command), enqueue, prerequisites, count);
    cl_int err = enqueue->blocking ? block_on(command) : CL_SUCCESS;
    if (err == CL_SUCCESS && enqueue->event_ret) {
        *enqueue->event_ret = command;
    } else {
        if (enqueue->blocking)
            BT_STORE_RELAXED(&command->object.references, 0);
        bt_node_release(&command->node);
    }
    return err;
}
