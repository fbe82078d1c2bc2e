/* What the ICD loader sees: one exported function, and the table that every object points to. */
#include "api/command_buffer.h"
#include "core/device.h"

#include <CL/cl_ext_sched.h>
#include <string.h>

/* The loader calls through a slot without looking, so none may be NULL. */
static cl_int unsupported(void)
{
    return CL_INVALID_OPERATION;
}

#define ENTRY(name) .name = name

enum { SUGGESTED_LOCAL_WORK_SIZE_SLOT = 149 };

union bt_dispatch_table bt_dispatch = {{
    ENTRY(clBuildProgram),
    ENTRY(clCloneKernel),
    ENTRY(clCompileProgram),
    ENTRY(clCreateBuffer),
    ENTRY(clCreateBufferWithProperties),
    ENTRY(clCreateCommandQueue),
    ENTRY(clCreateCommandQueueWithProperties),
    ENTRY(clCreateContext),
    ENTRY(clCreateContextFromType),
    ENTRY(clCreateEventFromEGLSyncKHR),
    ENTRY(clCreateEventFromGLsyncKHR),
    ENTRY(clCreateFromEGLImageKHR),
    ENTRY(clCreateFromGLBuffer),
    ENTRY(clCreateFromGLTexture),
    ENTRY(clCreateImage),
    ENTRY(clCreateImage2D),
    ENTRY(clCreateImage3D),
    ENTRY(clCreateImageWithProperties),
    ENTRY(clCreateKernel),
    ENTRY(clCreateKernelsInProgram),
    ENTRY(clCreatePipe),
    ENTRY(clCreateProgramWithBinary),
    ENTRY(clCreateProgramWithBuiltInKernels),
    ENTRY(clCreateProgramWithIL),
    ENTRY(clCreateProgramWithSource),
    ENTRY(clCreateSampler),
    ENTRY(clCreateSamplerWithProperties),
    ENTRY(clCreateSubBuffer),
    ENTRY(clCreateSubDevices),
    ENTRY(clCreateSubDevicesEXT),
    ENTRY(clCreateUserEvent),
    ENTRY(clEnqueueAcquireGLObjects),
    ENTRY(clEnqueueBarrier),
    ENTRY(clEnqueueBarrierWithWaitList),
    ENTRY(clEnqueueCopyBuffer),
    ENTRY(clEnqueueCopyBufferRect),
    ENTRY(clEnqueueCopyBufferToImage),
    ENTRY(clEnqueueCopyImage),
    ENTRY(clEnqueueCopyImageToBuffer),
    ENTRY(clEnqueueFillBuffer),
    ENTRY(clEnqueueFillImage),
    ENTRY(clEnqueueMapBuffer),
    ENTRY(clEnqueueMapImage),
    ENTRY(clEnqueueMarker),
    ENTRY(clEnqueueMarkerWithWaitList),
    ENTRY(clEnqueueMigrateMemObjects),
    ENTRY(clEnqueueNDRangeKernel),
    ENTRY(clEnqueueNativeKernel),
    ENTRY(clEnqueueReadBuffer),
    ENTRY(clEnqueueReadBufferRect),
    ENTRY(clEnqueueReadImage),
    ENTRY(clEnqueueSVMFree),
    ENTRY(clEnqueueSVMMap),
    ENTRY(clEnqueueSVMMemFill),
    ENTRY(clEnqueueSVMMemcpy),
    ENTRY(clEnqueueSVMMigrateMem),
    ENTRY(clEnqueueSVMUnmap),
    ENTRY(clEnqueueTask),
    ENTRY(clEnqueueUnmapMemObject),
    ENTRY(clEnqueueWaitForEvents),
    ENTRY(clEnqueueWriteBuffer),
    ENTRY(clEnqueueWriteBufferRect),
    ENTRY(clEnqueueWriteImage),
    ENTRY(clFinish),
    ENTRY(clFlush),
    ENTRY(clGetCommandQueueInfo),
    ENTRY(clGetContextInfo),
    ENTRY(clGetDeviceAndHostTimer),
    ENTRY(clGetDeviceIDs),
    ENTRY(clGetDeviceInfo),
    ENTRY(clGetEventInfo),
    ENTRY(clGetEventProfilingInfo),
    ENTRY(clGetExtensionFunctionAddress),
    ENTRY(clGetExtensionFunctionAddressForPlatform),
    ENTRY(clGetGLContextInfoKHR),
    ENTRY(clGetGLObjectInfo),
    ENTRY(clGetGLTextureInfo),
    ENTRY(clGetHostTimer),
    ENTRY(clGetImageInfo),
    ENTRY(clGetKernelArgInfo),
    ENTRY(clGetKernelInfo),
    ENTRY(clGetKernelSubGroupInfo),
    ENTRY(clGetKernelWorkGroupInfo),
    ENTRY(clGetMemObjectInfo),
    ENTRY(clGetPipeInfo),
    ENTRY(clGetPlatformIDs),
    ENTRY(clGetPlatformInfo),
    ENTRY(clGetProgramBuildInfo),
    ENTRY(clGetProgramInfo),
    ENTRY(clGetSamplerInfo),
    ENTRY(clGetSupportedImageFormats),
    ENTRY(clLinkProgram),
    ENTRY(clReleaseCommandQueue),
    ENTRY(clReleaseContext),
    ENTRY(clReleaseDevice),
    ENTRY(clReleaseEvent),
    ENTRY(clReleaseKernel),
    ENTRY(clReleaseMemObject),
    ENTRY(clReleaseProgram),
    ENTRY(clReleaseSampler),
    ENTRY(clRetainCommandQueue),
    ENTRY(clRetainContext),
    ENTRY(clRetainDevice),
    ENTRY(clRetainEvent),
    ENTRY(clRetainKernel),
    ENTRY(clRetainMemObject),
    ENTRY(clRetainProgram),
    ENTRY(clRetainSampler),
    ENTRY(clSVMAlloc),
    ENTRY(clSVMFree),
    ENTRY(clSetCommandQueueProperty),
    ENTRY(clSetContextDestructorCallback),
    ENTRY(clSetDefaultDeviceCommandQueue),
    ENTRY(clSetEventCallback),
    ENTRY(clSetKernelArg),
    ENTRY(clSetKernelArgSVMPointer),
    ENTRY(clSetKernelExecInfo),
    ENTRY(clSetMemObjectDestructorCallback),
    ENTRY(clSetProgramReleaseCallback),
    ENTRY(clSetProgramSpecializationConstant),
    ENTRY(clSetUserEventStatus),
    ENTRY(clUnloadCompiler),
    ENTRY(clUnloadPlatformCompiler),
    ENTRY(clWaitForEvents),

    .clRetainDeviceEXT = clRetainDevice,
    .clReleaseDeviceEXT = clReleaseDevice,
    .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
    .clCreateFromGLTexture2D = clCreateFromGLTexture,
    .clCreateFromGLTexture3D = clCreateFromGLTexture,
    .clCreateFromGLRenderbuffer = clCreateFromGLBuffer,
    .clEnqueueReleaseGLObjects = clEnqueueAcquireGLObjects,
    .clEnqueueAcquireEGLObjectsKHR = clEnqueueAcquireGLObjects,
    .clEnqueueReleaseEGLObjectsKHR = clEnqueueAcquireGLObjects,

    .clGetDeviceIDsFromD3D10KHR = unsupported,
    .clCreateFromD3D10BufferKHR = unsupported,
    .clCreateFromD3D10Texture2DKHR = unsupported,
    .clCreateFromD3D10Texture3DKHR = unsupported,
    .clEnqueueAcquireD3D10ObjectsKHR = unsupported,
    .clEnqueueReleaseD3D10ObjectsKHR = unsupported,
    .clGetDeviceIDsFromD3D11KHR = unsupported,
    .clCreateFromD3D11BufferKHR = unsupported,
    .clCreateFromD3D11Texture2DKHR = unsupported,
    .clCreateFromD3D11Texture3DKHR = unsupported,
    .clCreateFromDX9MediaSurfaceKHR = unsupported,
    .clEnqueueAcquireD3D11ObjectsKHR = unsupported,
    .clEnqueueReleaseD3D11ObjectsKHR = unsupported,
    .clGetDeviceIDsFromDX9MediaAdapterKHR = unsupported,
    .clEnqueueAcquireDX9MediaSurfacesKHR = unsupported,
    .clEnqueueReleaseDX9MediaSurfacesKHR = unsupported,
}};

__attribute__((constructor)) static void fill_later_slots(void)
{
    bt_dispatch.slots[SUGGESTED_LOCAL_WORK_SIZE_SLOT] = clGetKernelSuggestedLocalWorkSizeKHR;
    for (size_t i = SUGGESTED_LOCAL_WORK_SIZE_SLOT + 1; i < BT_COUNT(bt_dispatch.slots); i++)
        bt_dispatch.slots[i] = unsupported;
}

#define FUNCTION(name) {#name, name}

static const struct bt_named_function extension_functions[] = {
    {"clIcdGetPlatformIDsKHR", clGetPlatformIDs},
    FUNCTION(clGetPlatformInfo), /* the loader asks for it before it has a platform */

    {"clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties},
    {"clCreateProgramWithILKHR", clCreateProgramWithIL},
    {"clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo},
    FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR),
    {"clGetKernelSuggestedLocalWorkSize", clGetKernelSuggestedLocalWorkSizeKHR},

    FUNCTION(clHostMemAllocINTEL),
    FUNCTION(clDeviceMemAllocINTEL),
    FUNCTION(clSharedMemAllocINTEL),
    FUNCTION(clMemFreeINTEL),
    FUNCTION(clMemBlockingFreeINTEL),
    FUNCTION(clGetMemAllocInfoINTEL),
    FUNCTION(clSetKernelArgMemPointerINTEL),
    FUNCTION(clEnqueueMemcpyINTEL),
    FUNCTION(clEnqueueMemFillINTEL),
    FUNCTION(clEnqueueMemsetINTEL),
    FUNCTION(clEnqueueMigrateMemINTEL),
    FUNCTION(clEnqueueMemAdviseINTEL),

    FUNCTION(clCreateCommandBufferKHR),
    FUNCTION(clRetainCommandBufferKHR),
    FUNCTION(clReleaseCommandBufferKHR),
    FUNCTION(clFinalizeCommandBufferKHR),
    FUNCTION(clEnqueueCommandBufferKHR),
    FUNCTION(clGetCommandBufferInfoKHR),

    FUNCTION(clWaitForAnyEvent),
    FUNCTION(clCancelEvent),
    FUNCTION(clCancelEvents),
    FUNCTION(clCancelEventsOn),
    FUNCTION(clCancelCommandQueue),
    FUNCTION(clSetCommandQueueCancelTrigger),
    FUNCTION(clCreateSettledEvent),
    FUNCTION(clCancelEventSet),
    FUNCTION(clCreateTimerEvent),
    FUNCTION(clCreateFdEvent),
    FUNCTION(clCreateEventSet),
    FUNCTION(clRetainEventSet),
    FUNCTION(clReleaseEventSet),
    FUNCTION(clAddToEventSet),
    FUNCTION(clRemoveFromEventSet),
    FUNCTION(clWaitForEventSet),
    FUNCTION(clGetEventSetInfo),
    {0},
};

/* The only symbol that the library exports: any other cl* name would clash with the loader's. */
__attribute__((visibility("default"))) CL_API_ENTRY void *CL_API_CALL
clGetExtensionFunctionAddress(const char *func_name)
{
    const struct bt_named_function *lists[] = {extension_functions, bt_recording_functions,
                                               bt_mutable_dispatch_functions};
    for (size_t i = 0; func_name && i < BT_COUNT(lists); i++)
        for (const struct bt_named_function *function = lists[i]; function->name; function++)
            if (strcmp(func_name, function->name) == 0)
                return function->address;
    return NULL;
}

CL_API_ENTRY void *CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id platform,
                                                                        const char *func_name)
{
    return platform == &bt_platform ? clGetExtensionFunctionAddress(func_name) : NULL;
}
