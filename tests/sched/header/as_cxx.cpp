#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_command_buffer.h>
#include <CL/cl_ext_sched.h>

/* This is an error unless the header gave the function C linkage too. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
extern "C" cl_int clCancelEvent(cl_event event);

extern const clCancelEvent_fn cancel_event = clCancelEvent;
