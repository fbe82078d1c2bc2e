/* The link library's entry points. Each goes to the platform that owns its first object, or to the
 * fallback if that platform lacks the extension. */
#include "link/fallback.h"

#include <pthread.h>

enum { MAX_PLATFORMS = 64 };

/* Written once. */
static struct platform {
    const void *dispatch;
    struct provider provider;
} platforms[MAX_PLATFORMS];
static cl_uint platform_count;

static const struct provider nobody;

/* It has nothing for queues: no standard call stops a command. */
static const struct provider fallback = {
    .clWaitForAnyEvent = wait_for_any_event,
    .clCancelEvent = cancel_event,
    .clCancelEvents = cancel_events,
    .clCancelEventsOn = cancel_events_on,
    .clCreateSettledEvent = create_settled_event,
    .clCreateTimerEvent = create_timer_event,
    .clCreateFdEvent = create_fd_event,
    .clCreateEventSet = create_set,
    .clRetainEventSet = retain_set,
    .clReleaseEventSet = release_set,
    .clAddToEventSet = add_to_set,
    .clRemoveFromEventSet = remove_from_set,
    .clCancelEventSet = cancel_set,
    .clWaitForEventSet = wait_for_set,
    .clGetEventSetInfo = get_set_info,
};

static struct provider choose_provider(cl_platform_id platform)
{
    struct provider own;
#define LOOK_UP(name)                                                                              \
    own.name = (name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name)
    FUNCTIONS_OF_1_0(LOOK_UP);
    FUNCTIONS_OF_1_1(LOOK_UP);

    int missing = 0;
#define COUNT_MISSING(name) missing += !own.name
    FUNCTIONS_OF_1_0(COUNT_MISSING);
    return missing ? fallback : own;
}

static void find_platforms(void)
{
    cl_platform_id ids[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        platforms[platform_count++] =
            (struct platform){dispatch_of(ids[i]), choose_provider(ids[i])};
}

static const struct provider *provider_of(const void *object)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_platforms);
    for (cl_uint i = 0; object && i < platform_count; i++)
        if (platforms[i].dispatch == dispatch_of(object))
            return &platforms[i].provider;
    return &nobody;
}

static const struct provider *provider_of_list(cl_uint count, const cl_event *events)
{
    return count && events ? provider_of(events[0]) : &nobody;
}

static cl_int refusal(const void *object, cl_int if_null)
{
    return object ? CL_INVALID_OPERATION : if_null;
}

static cl_int refusal_of_list(cl_uint count, const cl_event *events)
{
    return count && events ? refusal(events[0], CL_INVALID_EVENT) : CL_INVALID_VALUE;
}

CL_API_ENTRY cl_int CL_API_CALL clWaitForAnyEvent(cl_uint num_events, const cl_event *event_list,
                                                  cl_ulong timeout_ns, cl_uint *index_ret)
{
    const struct provider *to = provider_of_list(num_events, event_list);
    return to->clWaitForAnyEvent
               ? to->clWaitForAnyEvent(num_events, event_list, timeout_ns, index_ret)
               : refusal_of_list(num_events, event_list);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEvent(cl_event event)
{
    const struct provider *to = provider_of(event);
    return to->clCancelEvent ? to->clCancelEvent(event) : refusal(event, CL_INVALID_EVENT);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEvents(cl_uint num_events, const cl_event *event_list)
{
    const struct provider *to = provider_of_list(num_events, event_list);
    return to->clCancelEvents ? to->clCancelEvents(num_events, event_list)
                              : refusal_of_list(num_events, event_list);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEventsOn(cl_uint num_events, const cl_event *event_list,
                                                 cl_event trigger)
{
    const struct provider *to = provider_of_list(num_events, event_list);
    return to->clCancelEventsOn ? to->clCancelEventsOn(num_events, event_list, trigger)
                                : refusal_of_list(num_events, event_list);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelCommandQueue(cl_command_queue command_queue)
{
    const struct provider *to = provider_of(command_queue);
    return to->clCancelCommandQueue ? to->clCancelCommandQueue(command_queue)
                                    : refusal(command_queue, CL_INVALID_COMMAND_QUEUE);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateTimerEvent(cl_context context, cl_timer_flags_ext flags,
                                                     cl_ulong time_ns, cl_int *errcode_ret)
{
    const struct provider *to = provider_of(context);
    return to->clCreateTimerEvent ? to->clCreateTimerEvent(context, flags, time_ns, errcode_ret)
                                  : made(NULL, refusal(context, CL_INVALID_CONTEXT), errcode_ret);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateFdEvent(cl_context context, int fd, cl_fd_flags_ext flags,
                                                  cl_int *errcode_ret)
{
    const struct provider *to = provider_of(context);
    return to->clCreateFdEvent ? to->clCreateFdEvent(context, fd, flags, errcode_ret)
                               : made(NULL, refusal(context, CL_INVALID_CONTEXT), errcode_ret);
}

CL_API_ENTRY cl_event_set_ext CL_API_CALL clCreateEventSet(cl_platform_id platform,
                                                           cl_int *errcode_ret)
{
    const struct provider *to = provider_of(platform);
    return to->clCreateEventSet ? to->clCreateEventSet(platform, errcode_ret)
                                : made(NULL, refusal(platform, CL_INVALID_PLATFORM), errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainEventSet(cl_event_set_ext set)
{
    const struct provider *to = provider_of(set);
    return to->clRetainEventSet ? to->clRetainEventSet(set)
                                : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseEventSet(cl_event_set_ext set)
{
    const struct provider *to = provider_of(set);
    return to->clReleaseEventSet ? to->clReleaseEventSet(set)
                                 : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clAddToEventSet(cl_event_set_ext set, cl_event event,
                                                void *user_data)
{
    const struct provider *to = provider_of(set);
    return to->clAddToEventSet ? to->clAddToEventSet(set, event, user_data)
                               : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clRemoveFromEventSet(cl_event_set_ext set, cl_event event)
{
    const struct provider *to = provider_of(set);
    return to->clRemoveFromEventSet ? to->clRemoveFromEventSet(set, event)
                                    : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clWaitForEventSet(cl_event_set_ext set, cl_ulong timeout_ns,
                                                  cl_uint max_completions,
                                                  cl_event_completion_ext *completions,
                                                  cl_uint *num_completions_ret)
{
    const struct provider *to = provider_of(set);
    return to->clWaitForEventSet ? to->clWaitForEventSet(set, timeout_ns, max_completions,
                                                         completions, num_completions_ret)
                                 : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clGetEventSetInfo(cl_event_set_ext set,
                                                  cl_event_set_info_ext param_name,
                                                  size_t param_value_size, void *param_value,
                                                  size_t *param_value_size_ret)
{
    const struct provider *to = provider_of(set);
    return to->clGetEventSetInfo ? to->clGetEventSetInfo(set, param_name, param_value_size,
                                                         param_value, param_value_size_ret)
                                 : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clSetCommandQueueCancelTrigger(cl_command_queue command_queue,
                                                               cl_event trigger)
{
    const struct provider *to = provider_of(command_queue);
    return to->clSetCommandQueueCancelTrigger
               ? to->clSetCommandQueueCancelTrigger(command_queue, trigger)
               : refusal(command_queue, CL_INVALID_COMMAND_QUEUE);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateSettledEvent(cl_context context, cl_uint num_events,
                                                       const cl_event *event_list,
                                                       cl_int *errcode_ret)
{
    const struct provider *to = provider_of(context);
    return to->clCreateSettledEvent
               ? to->clCreateSettledEvent(context, num_events, event_list, errcode_ret)
               : made(NULL, refusal(context, CL_INVALID_CONTEXT), errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEventSet(cl_event_set_ext set)
{
    const struct provider *to = provider_of(set);
    return to->clCancelEventSet ? to->clCancelEventSet(set)
                                : refusal(set, CL_INVALID_EVENT_SET_EXT);
}
