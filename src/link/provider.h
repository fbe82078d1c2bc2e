/* The functions of the extension, as one platform has them or as the fallback makes them. */
#pragma once

#include <CL/cl_ext_sched.h>
#include <stdbool.h>

/* The library is linked into its host, so what its files share gets a symbol that no C or C++
 * name can have. */
#define PRIVATE(name) __asm__("cl_ext_sched." #name)

#define FUNCTIONS_OF_1_0(X)                                                                        \
    X(clWaitForAnyEvent);                                                                          \
    X(clCancelEvent);                                                                              \
    X(clCancelEvents);                                                                             \
    X(clCancelEventsOn);                                                                           \
    X(clCancelCommandQueue);                                                                       \
    X(clCreateTimerEvent);                                                                         \
    X(clCreateFdEvent);                                                                            \
    X(clCreateEventSet);                                                                           \
    X(clRetainEventSet);                                                                           \
    X(clReleaseEventSet);                                                                          \
    X(clAddToEventSet);                                                                            \
    X(clRemoveFromEventSet);                                                                       \
    X(clWaitForEventSet);                                                                          \
    X(clGetEventSetInfo)

#define FUNCTIONS_OF_1_1(X)                                                                        \
    X(clSetCommandQueueCancelTrigger);                                                             \
    X(clCreateSettledEvent);                                                                       \
    X(clCancelEventSet)

/* A function that is NULL answers CL_INVALID_OPERATION. */
struct provider {
#define DECLARE(name) name##_fn name
    FUNCTIONS_OF_1_0(DECLARE);
    FUNCTIONS_OF_1_1(DECLARE);
#undef DECLARE
};

/* Every object begins with its platform's dispatch pointer, which serves to tell whose it is. */
static inline const void *dispatch_of(const void *object)
{
    return *(const void *const *)object;
}

static inline bool shares_platform(const void *object, const void *other)
{
    return object && dispatch_of(object) == dispatch_of(other);
}

static inline void *made(void *object, cl_int err, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = err;
    return err == CL_SUCCESS ? object : NULL;
}
