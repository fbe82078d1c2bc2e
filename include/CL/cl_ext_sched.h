/* cl_ext_sched 1.1.0: waiting for any event, cancelling commands, and joining OpenCL to a host
 * event loop. docs/extension.md is the reference.
 *
 * Link with -lcl_ext_sched, or look the functions up with clGetExtensionFunctionAddressForPlatform.
 * Times are nanoseconds on CLOCK_MONOTONIC. Every function is thread-safe.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef CL_EXT_SCHED_H
#define CL_EXT_SCHED_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define cl_ext_sched 1

#define CL_CANCELLED_EXT (-23001) /* an event status, and an error code */
#define CL_TIMEOUT_EXT (-23002)
#define CL_INVALID_EVENT_SET_EXT (-23003)
#define CL_KERNEL_FAULT_EXT (-23004) /* an event status, in checked mode */

#define CL_WAIT_FOREVER_EXT CL_ULONG_MAX

/* cl_command_type */
#define CL_COMMAND_TIMER_EXT 0x5C4E00
#define CL_COMMAND_FD_EXT 0x5C4E01
#define CL_COMMAND_SETTLED_EXT 0x5C4E02

/* cl_event_info */
#define CL_EVENT_PROGRESS_EXT 0x5C4E10   /* cl_ulong[2]: done, total */
#define CL_EVENT_FAULT_TEXT_EXT 0x5C4E11 /* char[]: empty if there is none */

/* cl_event_set_info_ext */
#define CL_EVENT_SET_FD_EXT 0x5C4E20              /* int */
#define CL_EVENT_SET_SIZE_EXT 0x5C4E21            /* cl_uint: added and not yet delivered */
#define CL_EVENT_SET_REFERENCE_COUNT_EXT 0x5C4E22 /* cl_uint */

/* cl_timer_flags_ext */
#define CL_TIMER_ABSOLUTE_EXT (1 << 0)

/* cl_fd_flags_ext */
#define CL_FD_READABLE_EXT (1 << 0)
#define CL_FD_WRITABLE_EXT (1 << 1)

typedef struct _cl_event_set_ext *cl_event_set_ext;
typedef cl_uint cl_event_set_info_ext;
typedef cl_bitfield cl_timer_flags_ext;
typedef cl_bitfield cl_fd_flags_ext;

typedef struct cl_event_completion_ext {
    cl_event event; /* the receiver releases it */
    void *user_data;
    cl_int status;
} cl_event_completion_ext;

/* Declares a function, and NAME_fn as the type of a pointer to it. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CL_EXT_SCHED_FUNCTION(result, name, parameters)                                            \
    extern CL_API_ENTRY result CL_API_CALL name parameters;                                        \
    typedef result(CL_API_CALL *name##_fn) parameters
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns once any listed event has ended, however it ended, or CL_TIMEOUT_EXT. */
CL_EXT_SCHED_FUNCTION(cl_int, clWaitForAnyEvent,
                      (cl_uint num_events, const cl_event *event_list, cl_ulong timeout_ns,
                       cl_uint *index_ret));

/* Asks, and never blocks. The outcome is the event's final status. */
CL_EXT_SCHED_FUNCTION(cl_int, clCancelEvent, (cl_event event));

/* Cancels as one step: none of the events starts because another was cancelled. */
CL_EXT_SCHED_FUNCTION(cl_int, clCancelEvents, (cl_uint num_events, const cl_event *event_list));

/* Does clCancelEvents when `trigger` ends CL_COMPLETE. */
CL_EXT_SCHED_FUNCTION(cl_int, clCancelEventsOn,
                      (cl_uint num_events, const cl_event *event_list, cl_event trigger));

/* Does clCancelEvents for every command enqueued so far. But a marker or barrier with an empty wait
 * list ends only once all before it has settled. */
CL_EXT_SCHED_FUNCTION(cl_int, clCancelCommandQueue, (cl_command_queue command_queue));

/* Once `trigger` ends CL_COMPLETE, the queue is cancelled, and so is each command that it is given
 * later. Another trigger, or NULL, makes it take work again. */
CL_EXT_SCHED_FUNCTION(cl_int, clSetCommandQueueCancelTrigger,
                      (cl_command_queue command_queue, cl_event trigger));

/* An event that completes once neither the listed commands nor any that they waited for can touch
 * memory, however each ended. Nothing cancels or fails it. */
CL_EXT_SCHED_FUNCTION(cl_event, clCreateSettledEvent,
                      (cl_context context, cl_uint num_events, const cl_event *event_list,
                       cl_int *errcode_ret));

/* An event that completes `time_ns` from now, or at `time_ns` with CL_TIMER_ABSOLUTE_EXT. */
CL_EXT_SCHED_FUNCTION(cl_event, clCreateTimerEvent,
                      (cl_context context, cl_timer_flags_ext flags, cl_ulong time_ns,
                       cl_int *errcode_ret));

/* An event that completes when poll() would report `fd` ready, hung up or in error. */
CL_EXT_SCHED_FUNCTION(cl_event, clCreateFdEvent,
                      (cl_context context, int fd, cl_fd_flags_ext flags, cl_int *errcode_ret));

/* Event sets are to events what epoll is to descriptors. */
CL_EXT_SCHED_FUNCTION(cl_event_set_ext, clCreateEventSet,
                      (cl_platform_id platform, cl_int *errcode_ret));
CL_EXT_SCHED_FUNCTION(cl_int, clRetainEventSet, (cl_event_set_ext set));
CL_EXT_SCHED_FUNCTION(cl_int, clReleaseEventSet, (cl_event_set_ext set));
CL_EXT_SCHED_FUNCTION(cl_int, clAddToEventSet,
                      (cl_event_set_ext set, cl_event event, void *user_data));
CL_EXT_SCHED_FUNCTION(cl_int, clRemoveFromEventSet, (cl_event_set_ext set, cl_event event));

/* Does clCancelEvents for the undelivered members, which are then delivered as usual. */
CL_EXT_SCHED_FUNCTION(cl_int, clCancelEventSet, (cl_event_set_ext set));

/* Delivers members that have ended, oldest first. The set's references pass to the caller. */
CL_EXT_SCHED_FUNCTION(cl_int, clWaitForEventSet,
                      (cl_event_set_ext set, cl_ulong timeout_ns, cl_uint max_completions,
                       cl_event_completion_ext *completions, cl_uint *num_completions_ret));
CL_EXT_SCHED_FUNCTION(cl_int, clGetEventSetInfo,
                      (cl_event_set_ext set, cl_event_set_info_ext param_name,
                       size_t param_value_size, void *param_value, size_t *param_value_size_ret));

#undef CL_EXT_SCHED_FUNCTION

#ifdef __cplusplus
}
#endif

#endif
