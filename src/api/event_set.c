/* cl_ext_sched: event sets. */
#include "core/queue/event_set.h"

#include "api/reply.h"
#include "core/queue/event.h"
#include "scheduler/graph/cancel.h"

static bool is_live_set(cl_event_set_ext set)
{
    return bt_is(set, BT_EVENT_SET) && bt_set_usable(&set->members);
}

CL_API_ENTRY cl_event_set_ext CL_API_CALL clCreateEventSet(cl_platform_id platform,
                                                           cl_int *errcode_ret)
{
    if (!bt_is(platform, BT_PLATFORM))
        return bt_made(NULL, CL_INVALID_PLATFORM, errcode_ret);
    cl_event_set_ext set = bt_event_set_new();
    return bt_made(set, set ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainEventSet(cl_event_set_ext set)
{
    if (!is_live_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    bt_retain(set);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseEventSet(cl_event_set_ext set)
{
    if (!is_live_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    bt_release(set);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clAddToEventSet(cl_event_set_ext set, cl_event event,
                                                void *user_data)
{
    if (!is_live_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    if (!bt_is_live_event(event))
        return CL_INVALID_EVENT;
    return bt_event_set_add(set, event, user_data);
}

CL_API_ENTRY cl_int CL_API_CALL clRemoveFromEventSet(cl_event_set_ext set, cl_event event)
{
    if (!is_live_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    if (!bt_is_live_event(event))
        return CL_INVALID_EVENT;
    return bt_event_set_remove(set, event) ? CL_SUCCESS : CL_INVALID_VALUE;
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEventSet(cl_event_set_ext set)
{
    return is_live_set(set) ? bt_cancel_set(&set->members) : CL_INVALID_EVENT_SET_EXT;
}

CL_API_ENTRY cl_int CL_API_CALL clWaitForEventSet(cl_event_set_ext set, cl_ulong timeout_ns,
                                                  cl_uint max_completions,
                                                  cl_event_completion_ext *completions,
                                                  cl_uint *num_completions_ret)
{
    if (!is_live_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    if (max_completions == 0 || !completions || !num_completions_ret)
        return CL_INVALID_VALUE;
    *num_completions_ret =
        bt_event_set_wait(set, bt_deadline_in(timeout_ns), max_completions, completions);
    return *num_completions_ret ? CL_SUCCESS : CL_TIMEOUT_EXT;
}

static cl_int reply_descriptor(const struct bt_reply *reply, cl_event_set_ext set)
{
    int fd = bt_set_descriptor(&set->members);
    return fd < 0 ? CL_OUT_OF_RESOURCES : BT_REPLY(reply, int, fd);
}

static cl_int set_info(cl_event_set_ext set, cl_event_set_info_ext name, const struct bt_reply *r)
{
    switch (name) {
    case CL_EVENT_SET_FD_EXT: return reply_descriptor(r, set);
    case CL_EVENT_SET_SIZE_EXT: return BT_REPLY(r, cl_uint, set->members.size);
    case CL_EVENT_SET_REFERENCE_COUNT_EXT: return BT_REPLY(r, cl_uint, set->object.references);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetEventSetInfo(cl_event_set_ext set,
                                                  cl_event_set_info_ext param_name,
                                                  size_t param_value_size, void *param_value,
                                                  size_t *param_value_size_ret)
{
    if (!is_live_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    return set_info(set, param_name,
                    &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}
