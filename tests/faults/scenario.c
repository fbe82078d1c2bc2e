#include "faults/scenario.h"

#include <CL/cl_command_buffer.h>
#include <CL/cl_ext_sched.h>
#include <stdio.h>
#include <unistd.h>

enum { ITEMS = 64 };

static void (*relieve_shortage)(void);

static struct owned {
    void *handle;
    release_fn *release;
} owned[32];
static size_t owned_count;

/* A second shortage in a row is a failure: the retry must work. */
static bool must_retry(cl_int err, int attempt, const char *call)
{
    if (err == CL_SUCCESS)
        return false;
    if (attempt > 0 || (err != CL_OUT_OF_HOST_MEMORY && err != CL_OUT_OF_RESOURCES)) {
        fprintf(stderr, "attempt %d at %s gave %s\n", attempt + 1, call, bt_error_name(err));
        _exit(1);
    }
    relieve_shortage();
    return true;
}

#define TRY(call) for (int attempt = 0; must_retry(call, attempt, #call); attempt++)
#define TRY_MAKE(variable, function, ...) TRY((variable = function(__VA_ARGS__, &err), err))
#define OWN(handle) (owned[owned_count++] = (struct owned){handle, RELEASE_OF(handle)})

static void CL_CALLBACK ignore_memory(BT_UNUSED cl_mem memory, BT_UNUSED void *user_data)
{
}

static void CL_CALLBACK ignore_event(BT_UNUSED cl_event event, BT_UNUSED cl_int status,
                                     BT_UNUSED void *user_data)
{
}

static cl_context make_context(cl_device_id device, cl_device_id *part)
{
    const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    cl_context context;
    cl_int err;
    TRY(clCreateSubDevices(device, one, 1, part, NULL));
    TRY_MAKE(context, clCreateContext, NULL, 1, part, NULL, NULL);
    OWN(*part);
    OWN(context);
    return context;
}

/* By way of a binary, so that both kinds of program are made. */
static cl_kernel make_summing_kernel(cl_context context, cl_device_id device)
{
    static unsigned char binary[1 << 16];
    const unsigned char *bytes = binary;
    const char *source = SOURCE(
        kernel void sum(global int *out, global int *shared, image1d_t image, sampler_t sampler) {
            int i = get_global_id(0);
            out[i] = shared[i] + read_imagei(image, sampler, i).x;
        });

    cl_program original, reloaded;
    cl_kernel kernel;
    size_t size;
    cl_int err;
    TRY_MAKE(original, clCreateProgramWithSource, context, 1, &source, NULL);
    TRY(clBuildProgram(original, 0, NULL, "-D UNUSED=1", NULL, NULL));
    TRY(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    TRY(size > sizeof binary
            ? CL_INVALID_BINARY
            : clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    TRY_MAKE(reloaded, clCreateProgramWithBinary, context, 1, &device, &size, &bytes, NULL);
    TRY(clBuildProgram(reloaded, 0, NULL, NULL, NULL, NULL));
    TRY_MAKE(kernel, clCreateKernel, reloaded, "sum");
    OWN(original);
    OWN(reloaded);
    OWN(kernel);
    return kernel;
}

static cl_mem make_output(cl_context context)
{
    cl_mem whole, part;
    cl_int err;
    TRY_MAKE(whole, clCreateBuffer, context, 0, 4096, NULL);
    TRY_MAKE(part, clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
             &(cl_buffer_region){128, 4 * ITEMS});
    TRY(clSetMemObjectDestructorCallback(whole, ignore_memory, NULL));
    OWN(whole);
    OWN(part);
    return part;
}

static void set_image_of_twos(cl_context context, cl_command_queue queue, cl_kernel kernel)
{
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE1D, .image_width = ITEMS};
    const size_t origin[3] = {0}, region[3] = {ITEMS, 1, 1};
    cl_mem image;
    cl_sampler sampler;
    cl_int err;
    TRY_MAKE(image, clCreateImage, context, 0, &format, &desc, NULL);
    TRY_MAKE(sampler, clCreateSampler, context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
    TRY(clEnqueueFillImage(queue, image, (cl_int[4]){2}, origin, region, 0, NULL, NULL));
    TRY(clSetKernelArg(kernel, 2, sizeof image, &image));
    TRY(clSetKernelArg(kernel, 3, sizeof sampler, &sampler));
    OWN(image);
    OWN(sampler);
}

/* A shortage may also be reported as the command's status. */
static cl_int launch_and_wait(cl_command_queue queue, cl_kernel kernel)
{
    cl_event done;
    cl_int status =
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, &done);
    if (status != CL_SUCCESS)
        return status;

    TRY(clSetEventCallback(done, CL_COMPLETE, ignore_event, NULL));
    TRY(clFinish(queue));
    TRY(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    OWN(done);
    return status;
}

/* Holds the queue back until a timer has fired, which an event set then reports. */
static void pause_queue(cl_context context, cl_command_queue queue, cl_platform_id platform)
{
    cl_event timer;
    cl_event_set_ext set;
    cl_event_completion_ext completion;
    cl_uint count;
    cl_int err;
    TRY_MAKE(timer, clCreateTimerEvent, context, 0, 100000);
    TRY_MAKE(set, clCreateEventSet, platform);
    TRY(clEnqueueBarrierWithWaitList(queue, 1, &timer, NULL));
    TRY(clAddToEventSet(set, timer, NULL));
    TRY(clWaitForEventSet(set, CL_WAIT_FOREVER_EXT, 1, &completion, &count));
    OWN(timer);
    OWN(completion.event);
    owned[owned_count++] = (struct owned){set, (release_fn *)clReleaseEventSet};
}

#define FUNCTION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

/* As launch_and_wait(). */
static cl_int replay_and_wait(cl_platform_id platform, cl_command_buffer_khr buffer)
{
    cl_event done;
    cl_int status = FUNCTION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, &done);
    if (status != CL_SUCCESS)
        return status;

    clWaitForEvents(1, &done);
    TRY(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    OWN(done);
    return status;
}

/* A command buffer fills unified memory, which an update then gives to the kernel. */
static void sum_by_replay(cl_platform_id platform, cl_context context, cl_command_queue queue,
                          cl_kernel kernel)
{
    const cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR,
                                        0};
    cl_mutable_dispatch_arg_khr argument = {.arg_index = 1};
    cl_mutable_dispatch_config_khr config = {.num_svm_args = 1, .arg_svm_list = &argument};
    cl_command_buffer_khr buffer;
    void *unified;
    cl_int err;
    TRY_MAKE(unified, FUNCTION(clHostMemAllocINTEL), context, NULL, 4 * ITEMS, 0);
    TRY_MAKE(buffer, FUNCTION(clCreateCommandBufferKHR), 1, &queue, properties);
    TRY(FUNCTION(clCommandSVMMemFillKHR)(buffer, NULL, NULL, unified, &(cl_int){50}, 4, 4 * ITEMS,
                                         0, NULL, NULL, NULL));
    TRY(FUNCTION(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, kernel, 1, NULL,
                                            &(size_t){ITEMS / 2}, NULL, 0, NULL, NULL,
                                            &config.command));
    TRY(FUNCTION(clFinalizeCommandBufferKHR)(buffer));
    argument.arg_value = unified;
    TRY(FUNCTION(clUpdateMutableCommandsKHR)(
        buffer, 1, &(cl_uint){CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR},
        &(const void *){&config}));
    TRY(replay_and_wait(platform, buffer));
    TRY(FUNCTION(clMemBlockingFreeINTEL)(context, unified));
    owned[owned_count++] =
        (struct owned){buffer, (release_fn *)FUNCTION(clReleaseCommandBufferKHR)};
}

static void release_in_random_order(uint64_t seed)
{
    while (owned_count) {
        struct owned *next = &owned[next_random(&seed) % owned_count];
        TRY(next->release(next->handle));
        *next = owned[--owned_count];
    }
}

void run_scenario(cl_device_id device, void (*relieve)(void), uint64_t seed)
{
    relieve_shortage = relieve;
    cl_platform_id platform;
    cl_command_queue queue;
    void *shared;
    cl_int err, *sums;

    TRY(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    cl_context context = make_context(device, &device);
    TRY_MAKE(queue, clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    OWN(queue);
    cl_kernel kernel = make_summing_kernel(context, device);
    cl_mem out = make_output(context);

    TRY((shared = clSVMAlloc(context, 0, 4 * ITEMS, 0)) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    TRY(clEnqueueSVMMemFill(queue, shared, &(cl_int){40}, 4, 4 * ITEMS, 0, NULL, NULL));
    TRY(clSetKernelArg(kernel, 0, sizeof out, &out));
    TRY(clSetKernelArgSVMPointer(kernel, 1, shared));
    set_image_of_twos(context, queue, kernel);
    pause_queue(context, queue, platform);
    TRY(launch_and_wait(queue, kernel));
    sum_by_replay(platform, context, queue, kernel);

    TRY_MAKE(sums, clEnqueueMapBuffer, queue, out, CL_TRUE, CL_MAP_READ, 0, 4 * ITEMS, 0, NULL,
             NULL);
    TRY(sums[0] == 52 && sums[ITEMS - 1] == 42 ? CL_SUCCESS : CL_INVALID_VALUE);
    TRY(clEnqueueUnmapMemObject(queue, out, sums, 0, NULL, NULL));
    TRY(clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 0, NULL, NULL));
    release_in_random_order(seed);
}
