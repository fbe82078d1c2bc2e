/* Markers and barriers. */
#include "api/enqueue.h"

static cl_int enqueue_order(cl_command_queue queue, cl_command_type type, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = {queue, type, wait_count, wait_list, event, false, NULL};
    cl_int err = bt_check_enqueue(&enqueue);
    if (err != CL_SUCCESS)
        return err;

    static const struct bt_work after_all = {.flags = BT_WORK_IS_MARKER};
    struct bt_command_plan plan = {.work = wait_count ? NULL : &after_all};
    cl_event command = bt_command_new(&enqueue, &plan);
    return command ? bt_command_submit(command, &enqueue) : CL_OUT_OF_HOST_MEMORY;
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue command_queue,
                                                            cl_uint num_events_in_wait_list,
                                                            const cl_event *event_wait_list,
                                                            cl_event *event)
{
    return enqueue_order(command_queue, CL_COMMAND_MARKER, num_events_in_wait_list, event_wait_list,
                         event);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue command_queue,
                                                             cl_uint num_events_in_wait_list,
                                                             const cl_event *event_wait_list,
                                                             cl_event *event)
{
    return enqueue_order(command_queue, CL_COMMAND_BARRIER, num_events_in_wait_list,
                         event_wait_list, event);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    if (bt_is_live_queue(command_queue) && !event)
        return CL_INVALID_VALUE;
    return enqueue_order(command_queue, CL_COMMAND_MARKER, 0, NULL, event);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueBarrier(cl_command_queue command_queue)
{
    return enqueue_order(command_queue, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueWaitForEvents(cl_command_queue command_queue,
                                                       cl_uint num_events,
                                                       const cl_event *event_list)
{
    if (!bt_is_live_queue(command_queue))
        return CL_INVALID_COMMAND_QUEUE;
    cl_int err = bt_check_events(num_events, event_list);
    if (err != CL_SUCCESS)
        return err;
    return enqueue_order(command_queue, CL_COMMAND_BARRIER, num_events, event_list, NULL);
}
