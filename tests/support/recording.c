#include "support/recording.h"

static cl_int release(void *buffer)
{
    return EXTENSION(clReleaseCommandBufferKHR)(buffer);
}

cl_command_buffer_khr make_command_buffer(cl_command_queue queue)
{
    cl_command_buffer_properties_khr properties[] = {
        CL_COMMAND_BUFFER_FLAGS_KHR,
        CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0};
    return keep(CL_MAKE(EXTENSION(clCreateCommandBufferKHR), 1, &queue, properties), release);
}

cl_mutable_command_khr record_launch(cl_command_buffer_khr buffer, cl_kernel kernel, size_t items,
                                     size_t group)
{
    cl_mutable_command_khr command;
    CL_OK(EXTENSION(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, kernel, 1, NULL, &items,
                                               group ? &group : NULL, 0, NULL, NULL, &command));
    return command;
}

void finalize(cl_command_buffer_khr buffer)
{
    CL_OK(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
}

cl_event replay(cl_command_buffer_khr buffer, cl_command_queue queue, cl_event after)
{
    cl_event event;
    CL_OK(EXTENSION(clEnqueueCommandBufferKHR)(queue != NULL, queue ? &queue : NULL, buffer,
                                               after != NULL, after ? &after : NULL, &event));
    return KEEP(event);
}

cl_int update(cl_command_buffer_khr buffer, const cl_mutable_dispatch_config_khr *config)
{
    cl_command_buffer_update_type_khr type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
    return EXTENSION(clUpdateMutableCommandsKHR)(buffer, 1, &type, &(const void *){config});
}

void update_argument(cl_command_buffer_khr buffer, cl_mutable_command_khr command, cl_uint index,
                     struct argument argument)
{
    cl_mutable_dispatch_arg_khr change = {index, argument.size, argument.value};
    CL_OK(update(buffer,
                 &(cl_mutable_dispatch_config_khr){command, .num_args = 1, .arg_list = &change}));
}
