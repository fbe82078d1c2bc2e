/* The link library: forwards each call to the platform that owns its first object.
 *
 * Every object begins with its platform's dispatch pointer, which serves to tell whose it is. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext_sched.h>
#include <pthread.h>

#define FUNCTIONS(X)                                                                               \
    X(clWaitForAnyEvent);                                                                          \
    X(clCancelEvent);                                                                              \
    X(clCancelEvents);                                                                             \
    X(clCancelEventsOn);                                                                           \
    X(clCancelCommandQueue);                                                                       \
    X(clSetCommandQueueCancelTrigger);                                                             \
    X(clCreateSettledEvent);                                                                       \
    X(clCancelEventSet);                                                                           \
    X(clCreateTimerEvent);                                                                         \
    X(clCreateFdEvent);                                                                            \
    X(clCreateEventSet);                                                                           \
    X(clRetainEventSet);                                                                           \
    X(clReleaseEventSet);                                                                          \
    X(clAddToEventSet);                                                                            \
    X(clRemoveFromEventSet);                                                                       \
    X(clWaitForEventSet);                                                                          \
    X(clGetEventSetInfo)

enum { MAX_PLATFORMS = 64 };

/* The platforms that have the extension. Written once. */
static struct provider {
    const void *dispatch;
#define DECLARE(name) name##_fn name
    FUNCTIONS(DECLARE);
} providers[MAX_PLATFORMS];
static cl_uint provider_count;

static const void *dispatch_of(const void *object)
{
    return *(const void *const *)object;
}

static void add_provider(cl_platform_id platform)
{
    struct provider provider = {.dispatch = dispatch_of(platform)};
    int missing = 0;
#define LOOK_UP(name)                                                                              \
    provider.name = (name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name);          \
    missing += !provider.name
    FUNCTIONS(LOOK_UP);
    if (!missing)
        providers[provider_count++] = provider;
}

static void find_providers(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        add_provider(platforms[i]);
}

static const struct provider *provider_of(const void *object)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_providers);
    for (cl_uint i = 0; object && i < provider_count; i++)
        if (providers[i].dispatch == dispatch_of(object))
            return &providers[i];
    return NULL;
}

static cl_int refusal(const void *object, cl_int if_null)
{
    return object ? CL_INVALID_OPERATION : if_null;
}

static cl_int refusal_of_list(cl_uint count, const cl_event *events)
{
    return count && events ? refusal(events[0], CL_INVALID_EVENT) : CL_INVALID_VALUE;
}

static const struct provider *provider_of_list(cl_uint count, const cl_event *events)
{
    return count && events ? provider_of(events[0]) : NULL;
}

static void *make_nothing(cl_int err, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = err;
    return NULL;
}

CL_API_ENTRY cl_int CL_API_CALL clWaitForAnyEvent(cl_uint num_events, const cl_event *event_list,
                                                  cl_ulong timeout_ns, cl_uint *index_ret)
{
    const struct provider *to = provider_of_list(num_events, event_list);
    return to ? to->clWaitForAnyEvent(num_events, event_list, timeout_ns, index_ret)
              : refusal_of_list(num_events, event_list);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEvent(cl_event event)
{
    const struct provider *to = provider_of(event);
    return to ? to->clCancelEvent(event) : refusal(event, CL_INVALID_EVENT);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEvents(cl_uint num_events, const cl_event *event_list)
{
    const struct provider *to = provider_of_list(num_events, event_list);
    return to ? to->clCancelEvents(num_events, event_list)
              : refusal_of_list(num_events, event_list);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEventsOn(cl_uint num_events, const cl_event *event_list,
                                                 cl_event trigger)
{
    const struct provider *to = provider_of_list(num_events, event_list);
    return to ? to->clCancelEventsOn(num_events, event_list, trigger)
              : refusal_of_list(num_events, event_list);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelCommandQueue(cl_command_queue command_queue)
{
    const struct provider *to = provider_of(command_queue);
    return to ? to->clCancelCommandQueue(command_queue)
              : refusal(command_queue, CL_INVALID_COMMAND_QUEUE);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateTimerEvent(cl_context context, cl_timer_flags_ext flags,
                                                     cl_ulong time_ns, cl_int *errcode_ret)
{
    const struct provider *to = provider_of(context);
    return to ? to->clCreateTimerEvent(context, flags, time_ns, errcode_ret)
              : make_nothing(refusal(context, CL_INVALID_CONTEXT), errcode_ret);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateFdEvent(cl_context context, int fd, cl_fd_flags_ext flags,
                                                  cl_int *errcode_ret)
{
    const struct provider *to = provider_of(context);
    return to ? to->clCreateFdEvent(context, fd, flags, errcode_ret)
              : make_nothing(refusal(context, CL_INVALID_CONTEXT), errcode_ret);
}

CL_API_ENTRY cl_event_set_ext CL_API_CALL clCreateEventSet(cl_platform_id platform,
                                                           cl_int *errcode_ret)
{
    const struct provider *to = provider_of(platform);
    return to ? to->clCreateEventSet(platform, errcode_ret)
              : make_nothing(refusal(platform, CL_INVALID_PLATFORM), errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainEventSet(cl_event_set_ext set)
{
    const struct provider *to = provider_of(set);
    return to ? to->clRetainEventSet(set) : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseEventSet(cl_event_set_ext set)
{
    const struct provider *to = provider_of(set);
    return to ? to->clReleaseEventSet(set) : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clAddToEventSet(cl_event_set_ext set, cl_event event,
                                                void *user_data)
{
    const struct provider *to = provider_of(set);
    return to ? to->clAddToEventSet(set, event, user_data) : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clRemoveFromEventSet(cl_event_set_ext set, cl_event event)
{
    const struct provider *to = provider_of(set);
    return to ? to->clRemoveFromEventSet(set, event) : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clWaitForEventSet(cl_event_set_ext set, cl_ulong timeout_ns,
                                                  cl_uint max_completions,
                                                  cl_event_completion_ext *completions,
                                                  cl_uint *num_completions_ret)
{
    const struct provider *to = provider_of(set);
    return to ? to->clWaitForEventSet(set, timeout_ns, max_completions, completions,
                                      num_completions_ret)
              : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clGetEventSetInfo(cl_event_set_ext set,
                                                  cl_event_set_info_ext param_name,
                                                  size_t param_value_size, void *param_value,
                                                  size_t *param_value_size_ret)
{
    const struct provider *to = provider_of(set);
    return to ? to->clGetEventSetInfo(set, param_name, param_value_size, param_value,
                                      param_value_size_ret)
              : refusal(set, CL_INVALID_EVENT_SET_EXT);
}

CL_API_ENTRY cl_int CL_API_CALL clSetCommandQueueCancelTrigger(cl_command_queue command_queue,
                                                               cl_event trigger)
{
    const struct provider *to = provider_of(command_queue);
    return to ? to->clSetCommandQueueCancelTrigger(command_queue, trigger)
              : refusal(command_queue, CL_INVALID_COMMAND_QUEUE);
}

CL_API_ENTRY cl_event CL_API_CALL clCreateSettledEvent(cl_context context, cl_uint num_events,
                                                       const cl_event *event_list,
                                                       cl_int *errcode_ret)
{
    const struct provider *to = provider_of(context);
    return to ? to->clCreateSettledEvent(context, num_events, event_list, errcode_ret)
              : make_nothing(refusal(context, CL_INVALID_CONTEXT), errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clCancelEventSet(cl_event_set_ext set)
{
    const struct provider *to = provider_of(set);
    return to ? to->clCancelEventSet(set) : refusal(set, CL_INVALID_EVENT_SET_EXT);
}
