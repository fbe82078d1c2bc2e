/* NULL, and an object of every other kind, wherever an entry point takes a handle. The calls go
 * straight to the dispatch table, because the loader would catch some of them itself. */
#include "support/support.h"

#include <CL/cl_icd.h>

static const size_t zero[3] = {0}, one[3] = {1, 1, 1};
static const cl_icd_dispatch *table;
static cl_mem buffer, image;
static cl_sampler sampler;
static cl_program program;
static cl_kernel kernel;
static cl_event event;

static void make_one_of_each(void)
{
    open_device();
    table = *(const cl_icd_dispatch **)cl.platform;
    buffer = make_buffer(16, NULL);
    image = KEEP(
        CL_MAKE(clCreateImage2D, cl.context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 1, 1, 0, NULL));
    sampler = KEEP(CL_MAKE(clCreateSamplerWithProperties, cl.context, NULL));
    program = build_program("kernel void k(global int *p, image2d_t i, sampler_t s) {}", "");
    kernel = make_kernel(program, "k");
    event = make_user_event();
}

TestSuite(bad_handle, .init = make_one_of_each, .fini = close_device, .timeout = 60);

static void try_all_but(const void *good, void (*check)(void *bad, cl_int error), cl_int error)
{
    void *handles[] = {NULL,   cl.platform, cl.device, cl.context, cl.queue,
                       buffer, sampler,     program,   kernel,     event};
    for (size_t i = 0; i < BT_COUNT(handles); i++) {
        if (handles[i] != good)
            check(handles[i], error);
    }
}

#define REFUSED(function, ...) CL_FAILS(table->function(__VA_ARGS__), error)
#define MAKES_NOTHING(function, ...) CL_MAKE_FAILS(error, table->function, __VA_ARGS__)

static void use_as_device(void *bad, cl_int error)
{
    REFUSED(clGetDeviceInfo, bad, 0, 0, 0, 0);
    REFUSED(clCreateSubDevices, bad, 0, 0, 0, 0);
    REFUSED(clRetainDevice, bad);
    REFUSED(clReleaseDevice, bad);
    REFUSED(clGetDeviceAndHostTimer, bad, 0, 0);
    REFUSED(clGetHostTimer, bad, 0);
    MAKES_NOTHING(clCreateCommandQueue, cl.context, bad, 0);
    MAKES_NOTHING(clCreateContext, NULL, 1, (cl_device_id *)&bad, 0, 0);
    REFUSED(clBuildProgram,
            KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &(const char *){" "}, NULL)), 1,
            (cl_device_id *)&bad, 0, 0, 0);
    REFUSED(clGetProgramBuildInfo, program, bad, CL_PROGRAM_BUILD_LOG, 0, 0, 0);
}

Test(bad_handle, is_no_device)
{
    try_all_but(cl.device, use_as_device, CL_INVALID_DEVICE);
}

static void use_as_context(void *bad, cl_int error)
{
    REFUSED(clSetDefaultDeviceCommandQueue, bad, 0, 0);
    REFUSED(clRetainContext, bad);
    REFUSED(clReleaseContext, bad);
    REFUSED(clGetContextInfo, bad, 0, 0, 0, 0);
    REFUSED(clSetContextDestructorCallback, bad, 0, 0);
    MAKES_NOTHING(clCreateCommandQueueWithProperties, bad, 0, 0);
    MAKES_NOTHING(clCreateBuffer, bad, 0, 0, 0);
    MAKES_NOTHING(clCreateImage, bad, 0, 0, 0, 0);
    MAKES_NOTHING(clCreatePipe, bad, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateBufferWithProperties, bad, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateImageWithProperties, bad, 0, 0, 0, 0, 0);
    REFUSED(clGetSupportedImageFormats, bad, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateSamplerWithProperties, bad, 0);
    MAKES_NOTHING(clCreateProgramWithSource, bad, 0, 0, 0);
    MAKES_NOTHING(clCreateProgramWithBinary, bad, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateProgramWithBuiltInKernels, bad, 0, 0, 0);
    MAKES_NOTHING(clCreateProgramWithIL, bad, 0, 0);
    MAKES_NOTHING(clLinkProgram, bad, 0, 0, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateUserEvent, bad);
    MAKES_NOTHING(clCreateImage2D, bad, 0, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateImage3D, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateCommandQueue, bad, 0, 0);
    MAKES_NOTHING(clCreateSampler, bad, 0, 0, 0);
    cr_assert_null(table->clSVMAlloc(bad, 0, 4, 0));
}

Test(bad_handle, is_no_context)
{
    try_all_but(cl.context, use_as_context, CL_INVALID_CONTEXT);
}

static void use_as_queue(void *bad, cl_int error)
{
    REFUSED(clRetainCommandQueue, bad);
    REFUSED(clReleaseCommandQueue, bad);
    REFUSED(clGetCommandQueueInfo, bad, 0, 0, 0, 0);
    REFUSED(clFlush, bad);
    REFUSED(clFinish, bad);
    REFUSED(clEnqueueReadBuffer, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueReadBufferRect, bad, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueWriteBuffer, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueWriteBufferRect, bad, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueFillBuffer, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBuffer, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBufferRect, bad, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueReadImage, bad, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueWriteImage, bad, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueFillImage, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyImage, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyImageToBuffer, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBufferToImage, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clEnqueueMapBuffer, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clEnqueueMapImage, bad, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueUnmapMemObject, bad, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueMigrateMemObjects, bad, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueNDRangeKernel, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueNativeKernel, bad, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueMarkerWithWaitList, bad, 0, 0, 0);
    REFUSED(clEnqueueBarrierWithWaitList, bad, 0, 0, 0);
    REFUSED(clEnqueueSVMFree, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueSVMMemcpy, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueSVMMemFill, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueSVMMap, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueSVMUnmap, bad, 0, 0, 0, 0);
    REFUSED(clEnqueueSVMMigrateMem, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clSetCommandQueueProperty, bad, 0, 0, 0);
    REFUSED(clEnqueueMarker, bad, 0);
    REFUSED(clEnqueueWaitForEvents, bad, 0, 0);
    REFUSED(clEnqueueBarrier, bad);
    REFUSED(clEnqueueTask, bad, 0, 0, 0, 0);
}

Test(bad_handle, is_no_queue)
{
    try_all_but(cl.queue, use_as_queue, CL_INVALID_COMMAND_QUEUE);
}

static void use_as_memory(void *bad, cl_int error)
{
    MAKES_NOTHING(clCreateSubBuffer, bad, 0, 0, 0);
    REFUSED(clRetainMemObject, bad);
    REFUSED(clReleaseMemObject, bad);
    REFUSED(clGetMemObjectInfo, bad, 0, 0, 0, 0);
    REFUSED(clGetImageInfo, bad, 0, 0, 0, 0);
    REFUSED(clGetPipeInfo, bad, 0, 0, 0, 0);
    REFUSED(clSetMemObjectDestructorCallback, bad, 0, 0);
    REFUSED(clEnqueueReadBuffer, cl.queue, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueReadBufferRect, cl.queue, bad, 0, zero, zero, one, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueWriteBuffer, cl.queue, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueWriteBufferRect, cl.queue, bad, 0, zero, zero, one, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueFillBuffer, cl.queue, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBuffer, cl.queue, bad, buffer, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBuffer, cl.queue, buffer, bad, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBufferRect, cl.queue, bad, buffer, zero, zero, one, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBufferRect, cl.queue, buffer, bad, zero, zero, one, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueReadImage, cl.queue, bad, 0, zero, one, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueWriteImage, cl.queue, bad, 0, zero, one, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueFillImage, cl.queue, bad, 0, zero, one, 0, 0, 0);
    REFUSED(clEnqueueCopyImage, cl.queue, bad, image, zero, zero, one, 0, 0, 0);
    REFUSED(clEnqueueCopyImage, cl.queue, image, bad, zero, zero, one, 0, 0, 0);
    REFUSED(clEnqueueCopyImageToBuffer, cl.queue, bad, buffer, zero, one, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyImageToBuffer, cl.queue, image, bad, zero, one, 0, 0, 0, 0);
    REFUSED(clEnqueueCopyBufferToImage, cl.queue, bad, image, 0, zero, one, 0, 0, 0);
    REFUSED(clEnqueueCopyBufferToImage, cl.queue, buffer, bad, 0, zero, one, 0, 0, 0);
    MAKES_NOTHING(clEnqueueMapBuffer, cl.queue, bad, 0, 0, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clEnqueueMapImage, cl.queue, bad, 0, 0, zero, one, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueUnmapMemObject, cl.queue, bad, 0, 0, 0, 0);
    REFUSED(clEnqueueMigrateMemObjects, cl.queue, 1, (cl_mem *)&bad, 0, 0, 0, 0);
    if (bad) {
        REFUSED(clSetKernelArg, kernel, 0, sizeof bad, &bad);
        REFUSED(clSetKernelArg, kernel, 1, sizeof bad, &bad);
    }
}

Test(bad_handle, is_no_memory)
{
    try_all_but(buffer, use_as_memory, CL_INVALID_MEM_OBJECT);
}

static void use_as_sampler(void *bad, cl_int error)
{
    REFUSED(clRetainSampler, bad);
    REFUSED(clReleaseSampler, bad);
    REFUSED(clGetSamplerInfo, bad, 0, 0, 0, 0);
    REFUSED(clSetKernelArg, kernel, 2, sizeof bad, &bad);
}

Test(bad_handle, is_no_sampler)
{
    try_all_but(sampler, use_as_sampler, CL_INVALID_SAMPLER);
}

static void use_as_program(void *bad, cl_int error)
{
    REFUSED(clRetainProgram, bad);
    REFUSED(clReleaseProgram, bad);
    REFUSED(clBuildProgram, bad, 0, 0, 0, 0, 0);
    REFUSED(clCompileProgram, bad, 0, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clSetProgramReleaseCallback, bad, 0, 0);
    REFUSED(clSetProgramSpecializationConstant, bad, 0, 0, 0);
    REFUSED(clGetProgramInfo, bad, 0, 0, 0, 0);
    REFUSED(clGetProgramBuildInfo, bad, 0, 0, 0, 0, 0);
    MAKES_NOTHING(clCreateKernel, bad, 0);
    REFUSED(clCreateKernelsInProgram, bad, 0, 0, 0);
}

Test(bad_handle, is_no_program)
{
    try_all_but(program, use_as_program, CL_INVALID_PROGRAM);
}

static void use_as_kernel(void *bad, cl_int error)
{
    MAKES_NOTHING(clCloneKernel, bad);
    REFUSED(clRetainKernel, bad);
    REFUSED(clReleaseKernel, bad);
    REFUSED(clSetKernelArg, bad, 0, 0, 0);
    REFUSED(clSetKernelArgSVMPointer, bad, 0, 0);
    REFUSED(clSetKernelExecInfo, bad, 0, 0, 0);
    REFUSED(clGetKernelInfo, bad, 0, 0, 0, 0);
    REFUSED(clGetKernelArgInfo, bad, 0, 0, 0, 0, 0);
    REFUSED(clGetKernelWorkGroupInfo, bad, 0, 0, 0, 0, 0);
    REFUSED(clGetKernelSubGroupInfo, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueNDRangeKernel, cl.queue, bad, 0, 0, 0, 0, 0, 0, 0);
    REFUSED(clEnqueueTask, cl.queue, bad, 0, 0, 0);
}

Test(bad_handle, is_no_kernel)
{
    try_all_but(kernel, use_as_kernel, CL_INVALID_KERNEL);
}

static void use_as_event(void *bad, cl_int error)
{
    REFUSED(clGetEventInfo, bad, 0, 0, 0, 0);
    REFUSED(clRetainEvent, bad);
    REFUSED(clReleaseEvent, bad);
    REFUSED(clSetUserEventStatus, bad, 0);
    REFUSED(clSetEventCallback, bad, 0, 0, 0);
    REFUSED(clGetEventProfilingInfo, bad, 0, 0, 0, 0);
    REFUSED(clWaitForEvents, 1, (cl_event *)&bad);
    REFUSED(clEnqueueWaitForEvents, cl.queue, 1, (cl_event *)&bad);
    CL_FAILS(table->clEnqueueCopyBuffer(cl.queue, buffer, buffer, 0, 4, 4, 1, (cl_event *)&bad, 0),
             CL_INVALID_EVENT_WAIT_LIST);
}

Test(bad_handle, is_no_event)
{
    try_all_but(event, use_as_event, CL_INVALID_EVENT);
}
