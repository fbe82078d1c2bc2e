#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_command_buffer.h>
#include <CL/cl_ext_sched.h>

/* The values are a public interface. */
#define PIN(name, value) typedef char name##_is_pinned[(name) == (value) ? 1 : -1]
PIN(cl_ext_sched, 1);
PIN(CL_CANCELLED_EXT, -23001);
PIN(CL_TIMEOUT_EXT, -23002);
PIN(CL_INVALID_EVENT_SET_EXT, -23003);
PIN(CL_WAIT_FOREVER_EXT, CL_ULONG_MAX);
PIN(CL_COMMAND_TIMER_EXT, 0x5C4E00);
PIN(CL_COMMAND_FD_EXT, 0x5C4E01);
PIN(CL_COMMAND_SETTLED_EXT, 0x5C4E02);
PIN(CL_EVENT_PROGRESS_EXT, 0x5C4E10);
PIN(CL_EVENT_SET_FD_EXT, 0x5C4E20);
PIN(CL_EVENT_SET_SIZE_EXT, 0x5C4E21);
PIN(CL_EVENT_SET_REFERENCE_COUNT_EXT, 0x5C4E22);
PIN(CL_TIMER_ABSOLUTE_EXT, 1);
PIN(CL_FD_READABLE_EXT, 1);
PIN(CL_FD_WRITABLE_EXT, 2);

const clWaitForAnyEvent_fn wait_for_any_event = clWaitForAnyEvent;
