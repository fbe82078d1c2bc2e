#include "rig.h"

#include <dlfcn.h>
#include <stdlib.h>

cl_device_id devices[DEVICES];
cl_command_queue queues[DEVICES];
struct test_device_controls *controls;

static cl_kernel add;

void open_all_devices(void)
{
    setenv("OCL_ICD_VENDORS", TEST_DEVICE_DIR, true);
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, DEVICES, devices, NULL));
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, DEVICES, devices, NULL, NULL));
    for (int i = 0; i < DEVICES; i++)
        queues[i] = make_queue_on(i);
    cl.device = devices[CPU];
    cl.queue = queues[CPU];

    void *library = dlopen(TEST_DEVICE_DIR "/libbaton_test_device.so", RTLD_NOW | RTLD_NOLOAD);
    cr_assert_not_null(library);
    controls = dlsym(library, "test_device_controls");
    add =
        build_kernel("kernel void add(global uchar *p, uchar n) { p[get_global_id(0)] += n; }", "");
}

void close_all_devices(void)
{
    close_device();
    AWAIT(controls->allocated_bytes == 0);
}

cl_command_queue make_queue_on(int device)
{
    return KEEP(CL_MAKE(clCreateCommandQueue, cl.context, devices[device], 0));
}

cl_int final_status(cl_event event)
{
    CL_OK(clWaitForAnyEvent(1, &event, CL_WAIT_FOREVER_EXT, NULL));
    return status_of(event);
}

cl_event enqueue_add(cl_command_queue queue, cl_mem buffer, cl_uchar amount, cl_uint wait_count,
                     const cl_event *wait_list)
{
    cl_event event;
    size_t size = CL_INFO(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    SET_ARGS(add, ARG(buffer), ARG(amount));
    CL_OK(clEnqueueNDRangeKernel(queue, add, 1, NULL, &size, NULL, wait_count, wait_list, &event));
    return event;
}

cl_mem make_sub_buffer(cl_mem buffer, size_t offset, size_t size)
{
    cl_buffer_region region = {offset, size};
    return KEEP(CL_MAKE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
}
