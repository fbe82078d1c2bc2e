/* Events, user events, callbacks and profiling. */
#include "core/queue/event.h"

#include "api/enqueue.h"
#include "api/reply.h"
#include "scheduler/graph/external.h"
#include "scheduler/graph/progress.h"

CL_API_ENTRY cl_event CL_API_CALL clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    cl_event event = NULL;
    cl_int err =
        bt_is(context, BT_CONTEXT) ? bt_user_event_new(context, &event) : CL_INVALID_CONTEXT;
    return bt_made(event, err, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clSetUserEventStatus(cl_event event, cl_int execution_status)
{
    if (!bt_is_live_event(event) || event->type != CL_COMMAND_USER)
        return CL_INVALID_EVENT;
    if (execution_status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    return bt_external_end(&event->node, execution_status) ? CL_SUCCESS : CL_INVALID_OPERATION;
}

CL_API_ENTRY cl_int CL_API_CALL clRetainEvent(cl_event event)
{
    if (!bt_is(event, BT_EVENT))
        return CL_INVALID_EVENT;
    bt_event_retain(event);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseEvent(cl_event event)
{
    if (!bt_is_releasable(event, BT_EVENT))
        return CL_INVALID_EVENT;
    bt_event_release(event);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    cl_int err = bt_check_events(num_events, event_list);
    if (err != CL_SUCCESS)
        return err;
    for (cl_uint i = 1; i < num_events; i++)
        if (event_list[i]->context != event_list[0]->context)
            return CL_INVALID_CONTEXT;

    /* A callback may release an event while this thread still waits for it, or for another. */
    for (cl_uint i = 0; i < num_events; i++)
        bt_node_retain(&event_list[i]->node);
    /* The last is likely to end last, so that one sleep is enough. */
    for (cl_uint i = num_events; i-- > 0;) {
        cl_event event = event_list[i];
        bt_wait(&event->node, BT_AT_END);
        bool has_failed = bt_event_tell_status(event) < 0;
        if (err == CL_SUCCESS && has_failed)
            err = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        else if (err == CL_SUCCESS && event->queue)
            err = bt_failure_report(event->queue, true);
        bt_node_release(&event->node);
    }
    return err;
}

CL_API_ENTRY cl_int CL_API_CALL clSetEventCallback(cl_event event,
                                                   cl_int command_exec_callback_type,
                                                   bt_event_notify_fn *pfn_notify, void *user_data)
{
    if (!bt_is_live_event(event))
        return CL_INVALID_EVENT;
    if (!pfn_notify || command_exec_callback_type < CL_COMPLETE ||
        command_exec_callback_type > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    return bt_event_add_callback(event, command_exec_callback_type, pfn_notify, user_data);
}

static cl_int reply_progress(const struct bt_reply *reply, cl_event event)
{
    struct bt_progress progress = bt_node_progress(&event->node);
    cl_ulong pair[] = {progress.done, progress.total};
    return bt_reply_bytes(reply, pair, sizeof pair);
}

static cl_int event_info(cl_event event, cl_event_info name, const struct bt_reply *r)
{
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return BT_REPLY(r, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return BT_REPLY(r, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE: return BT_REPLY(r, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return BT_REPLY(r, cl_int, bt_event_tell_status(event));
    case CL_EVENT_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, event->object.references);
    case CL_EVENT_PROGRESS_EXT: return reply_progress(r, event);
    case CL_EVENT_FAULT_TEXT_EXT:
        return bt_reply_string(r, bt_fault_text(event, event->node.status) ?: "");
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetEventInfo(cl_event event, cl_event_info param_name,
                                               size_t param_value_size, void *param_value,
                                               size_t *param_value_size_ret)
{
    if (!bt_is_live_event(event))
        return CL_INVALID_EVENT;
    return event_info(event, param_name,
                      &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}

static cl_int profiling_info(const struct bt_node *node, cl_profiling_info name,
                             const struct bt_reply *r)
{
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return BT_REPLY(r, cl_ulong, node->times.submitted);
    case CL_PROFILING_COMMAND_SUBMIT: return BT_REPLY(r, cl_ulong, node->times.unblocked);
    case CL_PROFILING_COMMAND_START: return BT_REPLY(r, cl_ulong, node->times.started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return BT_REPLY(r, cl_ulong, node->times.ended);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetEventProfilingInfo(cl_event event,
                                                        cl_profiling_info param_name,
                                                        size_t param_value_size, void *param_value,
                                                        size_t *param_value_size_ret)
{
    if (!bt_is(event, BT_EVENT))
        return CL_INVALID_EVENT;
    if (!event->node.timed || event->node.status != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return profiling_info(&event->node, param_name,
                          &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}
