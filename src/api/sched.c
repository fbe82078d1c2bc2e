/* cl_ext_sched: waiting for any event, cancelling, timers and descriptors. */
#include "api/enqueue.h"
#include "api/reply.h"
#include "core/context.h"
#include "core/queue/event.h"
#include "scheduler/graph/cancel.h"
#include "scheduler/graph/queue_trigger.h"

#include <poll.h>

CL_API_ENTRY cl_int CL_API_CALL clWaitForAnyEvent(cl_uint num_events, const cl_event *event_list,
                                                  cl_ulong timeout_ns, cl_uint *index_ret)
{
    cl_int err = bt_check_events(num_events, event_list);
    if (err != CL_SUCCESS)
        return err;

    size_t index;
    struct bt_node_list nodes = bt_nodes_of(event_list, num_events);
    err = bt_wait_any(&nodes, bt_deadline_in(timeout_ns), &index);
    if (err == CL_SUCCESS && index_ret)
        *index_ret = (cl_uint)index;
    return err;
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEvent(cl_event event)
{
    return clCancelEvents(1, &event);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEvents(cl_uint num_events, const cl_event *event_list)
{
    cl_int err = bt_check_events(num_events, event_list);
    struct bt_node_list nodes = bt_nodes_of(event_list, num_events);
    if (err == CL_SUCCESS)
        bt_cancel(&nodes);
    return err;
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEventsOn(cl_uint num_events, const cl_event *event_list,
                                                 cl_event trigger)
{
    cl_int err = bt_check_events(num_events, event_list);
    if (err != CL_SUCCESS)
        return err;
    if (!bt_is_live_event(trigger))
        return CL_INVALID_EVENT;
    struct bt_node_list nodes = bt_nodes_of(event_list, num_events);
    return bt_cancel_on(&nodes, &trigger->node);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelCommandQueue(cl_command_queue command_queue)
{
    if (!bt_is_live_queue(command_queue))
        return CL_INVALID_COMMAND_QUEUE;
    return bt_cancel_queue(&command_queue->sched);
}

CL_API_ENTRY cl_int CL_API_CALL clSetCommandQueueCancelTrigger(cl_command_queue command_queue,
                                                               cl_event trigger)
{
    if (!bt_is_live_queue(command_queue))
        return CL_INVALID_COMMAND_QUEUE;
    if (trigger && !bt_is_live_event(trigger))
        return CL_INVALID_EVENT;
    return bt_set_queue_trigger(&command_queue->sched, trigger ? &trigger->node : NULL);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateSettledEvent(cl_context context, cl_uint num_events,
                                                       const cl_event *event_list,
                                                       cl_int *errcode_ret)
{
    cl_event event = NULL;
    cl_int err =
        bt_is(context, BT_CONTEXT) ? bt_check_events(num_events, event_list) : CL_INVALID_CONTEXT;
    struct bt_node_list nodes = bt_nodes_of(event_list, num_events);
    if (err == CL_SUCCESS)
        err = bt_settled_event_new(context, &nodes, &event);
    return bt_made(event, err, errcode_ret);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateTimerEvent(cl_context context, cl_timer_flags_ext flags,
                                                     cl_ulong time_ns, cl_int *errcode_ret)
{
    if (!bt_is(context, BT_CONTEXT))
        return bt_made(NULL, CL_INVALID_CONTEXT, errcode_ret);
    if (flags & ~(cl_timer_flags_ext)CL_TIMER_ABSOLUTE_EXT)
        return bt_made(NULL, CL_INVALID_VALUE, errcode_ret);

    cl_event event = NULL;
    uint64_t deadline = flags & CL_TIMER_ABSOLUTE_EXT ? time_ns : bt_deadline_in(time_ns);
    cl_int err = bt_timer_event_new(context, deadline, &event);
    return bt_made(event, err, errcode_ret);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateFdEvent(cl_context context, int fd, cl_fd_flags_ext flags,
                                                  cl_int *errcode_ret)
{
    if (!bt_is(context, BT_CONTEXT))
        return bt_made(NULL, CL_INVALID_CONTEXT, errcode_ret);
    if (!flags || flags & ~(cl_fd_flags_ext)(CL_FD_READABLE_EXT | CL_FD_WRITABLE_EXT))
        return bt_made(NULL, CL_INVALID_VALUE, errcode_ret);

    cl_event event = NULL;
    short events =
        (flags & CL_FD_READABLE_EXT ? POLLIN : 0) | (flags & CL_FD_WRITABLE_EXT ? POLLOUT : 0);
    cl_int err = bt_fd_event_new(context, fd, events, &event);
    if (err != CL_SUCCESS)
        bt_fail(context, err, "descriptor %d cannot be watched", fd);
    return bt_made(event, err, errcode_ret);
}
