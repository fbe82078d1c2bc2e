#include "core/queue/event.h"

#include "core/leak_tracker.h"
#include "core/trace/trace.h"
#include "scheduler/graph/settled.h"
#include "scheduler/loop/callbacks.h"
#include "scheduler/loop/descriptor.h"
#include "scheduler/loop/timer.h"

#include <stdlib.h>

void bt_event_retain(cl_event event)
{
    /* A callback can be handed an event that the application has released. */
    if (atomic_fetch_add_explicit(&event->object.references, 1, memory_order_relaxed) == 0)
        bt_node_retain(&event->node);
}

void bt_event_release(cl_event event)
{
    if (atomic_fetch_sub(&event->object.references, 1) != 1)
        return;
    if (event->unseen_failure)
        bt_failure_resolve(event, true);
    bt_node_release(&event->node);
}

/* ---- Events without a queue ---- */

struct external_event {
    struct _cl_event event;
    union {
        struct bt_timer timer;
        struct bt_descriptor_watch watch;
    };
};

static void destroy_external_event(struct bt_node *node)
{
    cl_event event = bt_event_of(node);
    if (bt_is_tracing())
        bt_trace_forget(event);
    bt_release_internal(event->context);
    bt_object_free(event);
}

static struct external_event *new_external_event(cl_context context, cl_command_type type)
{
    static const struct bt_node_owner owner = {.destroy = destroy_external_event};
    struct external_event *external = calloc(1, sizeof *external);
    if (!external)
        return NULL;
    bt_object_init(external, BT_EVENT, NULL);
    bt_retain_internal(external->event.context = context);
    external->event.type = type;
    bt_node_init(&external->event.node, &owner);
    bt_leak_tracker_add(external);
    if (bt_is_tracing())
        bt_trace_event(&external->event, NULL, NULL);
    return external;
}

static cl_int hand_over(struct external_event *external, cl_int err, cl_event *event)
{
    if (err == CL_SUCCESS)
        *event = &external->event;
    else
        bt_event_release(&external->event);
    return err;
}

cl_int bt_user_event_new(cl_context context, cl_event *event)
{
    struct external_event *external = new_external_event(context, CL_COMMAND_USER);
    return external ? hand_over(external, CL_SUCCESS, event) : CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_timer_event_new(cl_context context, uint64_t deadline, cl_event *event)
{
    struct external_event *external = new_external_event(context, CL_COMMAND_TIMER_EXT);
    if (!external)
        return CL_OUT_OF_HOST_MEMORY;
    return hand_over(external, bt_timer_arm(&external->timer, &external->event.node, deadline),
                     event);
}

cl_int bt_fd_event_new(cl_context context, int fd, short poll_events, cl_event *event)
{
    struct external_event *external = new_external_event(context, CL_COMMAND_FD_EXT);
    if (!external)
        return CL_OUT_OF_HOST_MEMORY;
    return hand_over(external,
                     bt_descriptor_watch(&external->watch, &external->event.node, fd, poll_events),
                     event);
}

cl_int bt_settled_event_new(cl_context context, const struct bt_node_list *nodes, cl_event *event)
{
    struct external_event *external = new_external_event(context, CL_COMMAND_SETTLED_EXT);
    if (!external)
        return CL_OUT_OF_HOST_MEMORY;
    return hand_over(external, bt_complete_when_settled(&external->event.node, nodes), event);
}

/* ---- Callbacks ---- */

struct callback {
    struct bt_watcher watcher;
    struct bt_job job;
    cl_event event; /* its node is retained */
    cl_int status;
    bt_event_notify_fn *notify;
    void *user_data;
};

static void call_back(struct bt_job *job)
{
    struct callback *callback = BT_CONTAINER_OF(job, struct callback, job);
    callback->notify(callback->event, callback->status, callback->user_data);
    bt_node_release(&callback->event->node);
    free(callback);
}

static void status_reached(struct bt_watcher *watcher, struct bt_node *node,
                           struct bt_worklist *worklist)
{
    (void)worklist;
    struct callback *callback = BT_CONTAINER_OF(watcher, struct callback, watcher);
    if (node->status < 0)
        callback->status = node->status;
    bt_callbacks_post(&callback->job);
}

cl_int bt_event_add_callback(cl_event event, cl_int status, bt_event_notify_fn *notify,
                             void *user_data)
{
    static const struct bt_watch watches[] = {
        [CL_SUBMITTED] = {BT_AT_BIRTH, status_reached, NULL},
        [CL_RUNNING] = {BT_AT_START, status_reached, NULL},
        [CL_COMPLETE] = {BT_AT_END, status_reached, NULL},
    };
    cl_int err = bt_callbacks_start();
    if (err != CL_SUCCESS)
        return err;
    struct callback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    *callback = (struct callback){.job.run = call_back,
                                  .event = event,
                                  .status = status,
                                  .notify = notify,
                                  .user_data = user_data};
    /* One for the callback, and one because it may release the event before the watch returns. */
    bt_node_retain(&event->node);
    bt_node_retain(&event->node);
    bt_node_watch(&event->node, &callback->watcher, &watches[status], NULL);
    bt_node_release(&event->node);
    return CL_SUCCESS;
}
