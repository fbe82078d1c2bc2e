/* Command buffers, in the manner of support.h. */
#pragma once

#include "support/support.h"

#include <CL/cl_command_buffer.h>

/* Calls a recording function for a command without properties, sync points or a handle. */
#define RECORD(name, buffer, ...)                                                                  \
    ((name##_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, #name))(                     \
        buffer, NULL, NULL, __VA_ARGS__, 0, NULL, NULL, NULL)

/* A mutable one, for simultaneous use. */
cl_command_buffer_khr make_command_buffer(cl_command_queue queue);

/* A `group` of 0 leaves the choice to the runtime. */
cl_mutable_command_khr record_launch(cl_command_buffer_khr buffer, cl_kernel kernel, size_t items,
                                     size_t group);

void finalize(cl_command_buffer_khr buffer);

/* Does not wait. The queue and `after` may be NULL. */
cl_event replay(cl_command_buffer_khr buffer, cl_command_queue queue, cl_event after);

cl_int update(cl_command_buffer_khr buffer, const cl_mutable_dispatch_config_khr *config);
void update_argument(cl_command_buffer_khr buffer, cl_mutable_command_khr command, cl_uint index,
                     struct argument argument);
