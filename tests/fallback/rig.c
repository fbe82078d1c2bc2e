#include "rig.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

atomic_int callbacks_set, flushes;
bool never_calls_back, is_version_1_0;

typedef void CL_CALLBACK notify_fn(cl_event event, cl_int status, void *data);
cl_int __real_clSetEventCallback(cl_event event, cl_int status, notify_fn *notify, void *data);
cl_int __real_clFlush(cl_command_queue queue);
void *__real_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name);

cl_int __wrap_clSetEventCallback(cl_event event, cl_int status, notify_fn *notify, void *data)
{
    callbacks_set++;
    return never_calls_back ? CL_SUCCESS : __real_clSetEventCallback(event, status, notify, data);
}

cl_int __wrap_clFlush(cl_command_queue queue)
{
    flushes++;
    return __real_clFlush(queue);
}

void *__wrap_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    const char *newer[] = {"clSetCommandQueueCancelTrigger", "clCreateSettledEvent",
                           "clCancelEventSet"};
    for (size_t i = 0; i < BT_COUNT(newer); i++)
        if (is_version_1_0 && strcmp(name, newer[i]) == 0)
            return NULL;
    return __real_clGetExtensionFunctionAddressForPlatform(platform, name);
}

void open_peer(void)
{
    const char *chosen = getenv("BATON_TEST_PEER");
    const char *peer = chosen ? chosen : "/etc/OpenCL/vendors/pocl.icd";
    if (access(peer, R_OK) != 0)
        cr_skip_test("PoCL is not installed");
    setenv("OCL_ICD_VENDORS", peer, true);
    setenv("POCL_CACHE_DIR", BATON_BUILD_DIR "/pocl-cache", true);
    choose_cpu();
    open_device();
    cr_assert_null(clGetExtensionFunctionAddressForPlatform(cl.platform, "clCancelEvent"));
}

uint64_t clock_now(void)
{
    struct timespec reading;
    clock_gettime(CLOCK_MONOTONIC, &reading);
    return 1000 * MS * reading.tv_sec + reading.tv_nsec;
}

cl_uint references_of(cl_event event)
{
    return CL_INFO(cl_uint, clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
}

cl_event make_timer(cl_ulong time_ns)
{
    return KEEP(CL_MAKE(clCreateTimerEvent, cl.context, 0, time_ns));
}

cl_event enqueue_behind(cl_event gate)
{
    cl_event event;
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &gate, &event));
    return KEEP(event);
}

cl_int end_of(cl_event event)
{
    CL_OK(clWaitForAnyEvent(1, &event, LONG, NULL));
    return status_of(event);
}
