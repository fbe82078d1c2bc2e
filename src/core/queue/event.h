/* Events: the application's handles to nodes of the graph. */
#pragma once

#include "core/object.h"
#include "core/queue/failure.h"
#include "scheduler/graph/wait.h"

/* The application's references together own one reference to the node, whose count decides when
 * the event is destroyed. So events have their own retain and release, and no internal references.
 */
struct _cl_event {
    struct bt_object object;
    cl_context context;     /* retained, directly or through the queue */
    cl_command_queue queue; /* retained; NULL for a user, timer, fd or settled event */
    cl_command_type type;
    atomic_uint unseen_failure; /* 0, or see failure.h */
    struct bt_node node;
};

/* These set *event only on success. */
cl_int bt_user_event_new(cl_context context, cl_event *event);
cl_int bt_timer_event_new(cl_context context, uint64_t deadline, cl_event *event);
cl_int bt_fd_event_new(cl_context context, int fd, short poll_events, cl_event *event);
cl_int bt_settled_event_new(cl_context context, const struct bt_node_list *nodes, cl_event *event);

void bt_event_retain(cl_event event);
void bt_event_release(cl_event event);

typedef void CL_CALLBACK bt_event_notify_fn(cl_event event, cl_int status, void *user_data);

/* `status` is CL_SUBMITTED, CL_RUNNING or CL_COMPLETE. */
cl_int bt_event_add_callback(cl_event event, cl_int status, bt_event_notify_fn *notify,
                             void *user_data);

/* Whether the event can be waited for, ended or watched. */
static inline bool bt_is_live_event(cl_event event)
{
    return bt_is(event, BT_EVENT) && bt_node_usable(&event->node);
}

/* The status, for the application: it then needs no other word of a failure. */
static inline cl_int bt_event_tell_status(cl_event event)
{
    cl_int status = event->node.status;
    if (status < 0 && event->unseen_failure)
        bt_failure_resolve(event, false);
    /* An executor that keeps order may report a start early, while what comes first still runs. */
    return status == CL_RUNNING && event->node.is_pipelined && event->node.blockers ? CL_SUBMITTED
                                                                                    : status;
}

/* What a kernel did wrong in checked mode, if its event has ended so; or NULL. */
static inline char *bt_fault_text(cl_event event, cl_int status)
{
    const struct bt_node *node = &event->node;
    return status == CL_KERNEL_FAULT_EXT && node->work && node->work->fault_text
               ? node->work->fault_text(node->payload)
               : NULL;
}

static inline cl_event bt_event_of(struct bt_node *node)
{
    return BT_CONTAINER_OF(node, struct _cl_event, node);
}

static inline struct bt_node_list bt_nodes_of(const cl_event *events, size_t count)
{
    return (struct bt_node_list){(void *const *)events, count, offsetof(struct _cl_event, node)};
}
