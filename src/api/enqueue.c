#include "api/enqueue.h"

#include "core/context.h"
#include "core/queue/event.h"

cl_int bt_check_enqueue(const struct bt_enqueue *enqueue)
{
    if (!bt_is_live_queue(enqueue->queue))
        return CL_INVALID_COMMAND_QUEUE;

    cl_context context = enqueue->queue->context;
    if (!enqueue->wait_list != !enqueue->wait_count)
        return bt_fail(context, CL_INVALID_EVENT_WAIT_LIST,
                       "a wait list must be NULL if, and only if, its length is 0");
    for (cl_uint i = 0; i < enqueue->wait_count; i++) {
        if (!bt_is_live_event(enqueue->wait_list[i]))
            return bt_fail(context, CL_INVALID_EVENT_WAIT_LIST,
                           "entry %u of the wait list is not an event", i);
        if (enqueue->wait_list[i]->context != context)
            return bt_fail(context, CL_INVALID_CONTEXT,
                           "entry %u of the wait list belongs to another context", i);
    }
    return CL_SUCCESS;
}

cl_int bt_enqueue_nothing(const struct bt_enqueue *enqueue)
{
    cl_event command = bt_command_new(enqueue, &(struct bt_command_plan){0});
    return command ? bt_command_submit(command, enqueue) : CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_check_events(cl_uint count, const cl_event *events)
{
    if (count == 0 || !events)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (!bt_is_live_event(events[i]))
            return CL_INVALID_EVENT;
    return CL_SUCCESS;
}
