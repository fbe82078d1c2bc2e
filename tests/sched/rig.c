#include "rig.h"

#include <stdlib.h>
#include <time.h>

atomic_int runs;

void open_two_workers(void)
{
    setenv("BATON_THREADS", "2", true);
    open_device();
}

uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec;
}

void sleep_for(uint64_t nanoseconds)
{
    lldiv_t parts = lldiv((long long)nanoseconds, 1000LL * MILLISECOND);
    nanosleep(&(struct timespec){parts.quot, parts.rem}, NULL);
}

cl_int final_status(cl_event event)
{
    CL_OK(clWaitForAnyEvent(1, &event, CL_WAIT_FOREVER_EXT, NULL));
    return status_of(event);
}

bool stays_pending(cl_event event)
{
    return clWaitForAnyEvent(1, &event, 15 * MILLISECOND, NULL) == CL_TIMEOUT_EXT;
}

cl_uint references_to(cl_event event)
{
    return CL_INFO(cl_uint, clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
}

cl_command_queue make_unordered_queue(void)
{
    return make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

cl_command_queue make_hinted_queue(cl_queue_properties name, cl_queue_properties value)
{
    cl_queue_properties list[] = {name, value, 0};
    return KEEP(CL_MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, list));
}

cl_event make_timer(uint64_t delay)
{
    return KEEP(CL_MAKE(clCreateTimerEvent, cl.context, 0, delay));
}

static cl_int release_set(void *set)
{
    return clReleaseEventSet(set);
}

cl_event_set_ext make_set(void)
{
    return keep(CL_MAKE(clCreateEventSet, cl.platform), release_set);
}

static void CL_CALLBACK count_run(void *unused)
{
    (void)unused;
    runs++;
}

cl_event enqueue_count(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    cl_event event;
    CL_OK(clEnqueueNativeKernel(queue, count_run, NULL, 0, 0, NULL, NULL, wait_count, wait_list,
                                &event));
    return KEEP(event);
}

cl_event enqueue_marker(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    cl_event event;
    CL_OK(clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, &event));
    return KEEP(event);
}

cl_event enqueue_barrier(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    cl_event event;
    CL_OK(clEnqueueBarrierWithWaitList(queue, wait_count, wait_list, &event));
    return KEEP(event);
}

static void CL_CALLBACK hold(void *arguments)
{
    atomic_bool *let_go = *(atomic_bool **)arguments;
    AWAIT(*let_go);
}

cl_event start_held(cl_command_queue queue, atomic_bool *let_go)
{
    cl_event event;
    CL_OK(clEnqueueNativeKernel(queue, hold, &let_go, sizeof let_go, 0, NULL, NULL, NO_EVENTS,
                                &event));
    AWAIT(status_of(event) == CL_RUNNING);
    return KEEP(event);
}

static cl_event start_kernel(cl_command_queue queue, const char *source, size_t items, size_t group)
{
    cl_event event;
    cl_kernel kernel = build_kernel(source, "");
    SET_ARGS(kernel, ARG(make_buffer(sizeof(int), NULL)));
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, NO_EVENTS, &event));
    AWAIT(status_of(event) <= CL_RUNNING);
    ASSERT_STATUS(event, CL_RUNNING);
    return KEEP(event);
}

cl_event start_endless(cl_command_queue queue)
{
    return start_kernel(queue, "kernel void k(volatile global int *p) { while (!*p) {} }", 1, 1);
}

cl_event start_many_groups(cl_command_queue queue)
{
    return start_kernel(queue, "kernel void k(volatile global int *p) { if (*p) *p = 2; }",
                        (size_t)1 << 50, 64);
}

struct progress progress_of(cl_event event)
{
    return CL_INFO(struct progress, clGetEventInfo, event, CL_EVENT_PROGRESS_EXT);
}

static void CL_CALLBACK record_call(cl_event event, cl_int status, void *user_data)
{
    (void)event;
    struct calls *calls = user_data;
    calls->status = status;
    calls->count++;
}

void record_calls(cl_event event, cl_int status, struct calls *calls)
{
    CL_OK(clSetEventCallback(event, status, record_call, calls));
}

static void CL_CALLBACK note_destruction(cl_context context, void *destroyed)
{
    (void)context;
    *(atomic_bool *)destroyed = true;
}

cl_context make_watched_context(atomic_bool *destroyed)
{
    cl_context context = CL_MAKE(clCreateContext, NULL, cl.device_count, cl.devices, NULL, NULL);
    CL_OK(clSetContextDestructorCallback(context, note_destruction, destroyed));
    return context;
}
