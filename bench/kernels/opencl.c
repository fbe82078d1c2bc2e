/* The backend for platform 0, device 0. KERNEL_OPTIONS in the environment adds build options.
 * KERNEL_SPIRV names a Clang, whose SPIR-V the runtime then gets instead of the source. */
#include "backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    cl_kernel kernel;
    cl_uint dimensions;
    Range global, local;
} Step;

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

/* Of the running workload. */
static struct {
    Step steps[MAX_ITEMS];
    cl_sampler samplers[MAX_ITEMS];
    int step_count, sampler_count;
    cl_program program;
} job;

static const size_t origin[3];

static void check(cl_int status, const char *action)
{
    if (status != CL_SUCCESS)
        wrong("OpenCL error %d when %s", status, action);
}

void open_backend(void)
{
    cl_platform_id platform;
    cl_int status;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS)
        die("no OpenCL ", "platform");
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        die("no OpenCL ", "device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (status != CL_SUCCESS)
        die("cannot create ", "a context");
    queue = clCreateCommandQueue(context, device, 0, &status);
    if (status != CL_SUCCESS)
        die("cannot create ", "a queue");
}

void close_backend(void)
{
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

const char *missing_feature(Needs needs)
{
    cl_bool images = CL_FALSE;
    cl_device_fp_config doubles = 0;
    clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, NULL);
    clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    if (needs == NEEDS_IMAGES && !images)
        return "images";
    if (needs == NEEDS_DOUBLE && !doubles)
        return "double precision";
    return NULL;
}

/* ---- Data ---- */

cl_mem create_buffer(const void *data, size_t bytes)
{
    cl_int status;
    cl_mem_flags flags = data ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    cl_mem mem = clCreateBuffer(context, flags, bytes, (void *)data, &status);
    check(status, "creating a buffer");
    return mem;
}

cl_mem create_image(const void *data, cl_channel_type type, size_t width, size_t height)
{
    cl_image_format format = {CL_RGBA, type};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    cl_mem_flags flags = data ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_WRITE_ONLY;
    cl_int status;
    cl_mem mem = clCreateImage(context, flags, &format, &shape, (void *)data, &status);
    check(status, "creating an image");
    return mem;
}

cl_sampler sampler(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter)
{
    cl_int status;
    cl_sampler made = clCreateSampler(context, normalized, addressing, filter, &status);
    check(status, "creating a sampler");
    return job.samplers[next_slot(&job.sampler_count)] = made;
}

void write_object(const Object *object, size_t bytes)
{
    if (object->region[0])
        check(clEnqueueWriteImage(queue, object->mem, CL_TRUE, origin, object->region, 0, 0,
                                  object->stage, 0, NULL, NULL),
              "writing an image");
    else
        check(clEnqueueWriteBuffer(queue, object->mem, CL_TRUE, 0, bytes, object->stage, 0, NULL,
                                   NULL),
              "writing a buffer");
    check(clFinish(queue), "preparing a launch");
}

void read_object(const Object *object, size_t bytes)
{
    if (object->region[0])
        check(clEnqueueReadImage(queue, object->mem, CL_TRUE, origin, object->region, 0, 0,
                                 object->stage, 0, NULL, NULL),
              "reading an image");
    else
        check(clEnqueueReadBuffer(queue, object->mem, CL_TRUE, 0, bytes, object->stage, 0, NULL,
                                  NULL),
              "reading a buffer");
}

/* ---- Building and launching ---- */

static void print_build_log(void)
{
    size_t size = 0;
    clGetProgramBuildInfo(job.program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1);
    clGetProgramBuildInfo(job.program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fprintf(stderr, "%s\n", log);
}

static cl_program create_program(const char *source, const char *options, cl_int *status)
{
    const char *clang = getenv("KERNEL_SPIRV");
    if (!clang)
        return clCreateProgramWithSource(context, 1, &source, NULL, status);
    size_t size;
    const void *module = compile_to_spirv(clang, source, options, &size);
    return clCreateProgramWithIL(context, module, size, status);
}

void build(const char *source, const char *options)
{
    cl_int status;
    job.program = create_program(source, options, &status);
    check(status, "creating the program");
    const char *more = getenv("KERNEL_OPTIONS");
    char all[256];
    snprintf(all, sizeof all, "%s %s", options, more ? more : "");
    status = clBuildProgram(job.program, 1, &device, all, NULL, NULL);
    if (status != CL_SUCCESS)
        print_build_log();
    check(status, "building the program");
}

void add_step(const char *kernel, Range global, Range local, const Arg *args)
{
    cl_int status;
    cl_kernel made = clCreateKernel(job.program, kernel, &status);
    check(status, "creating a kernel");
    Step *step = &job.steps[next_slot(&job.step_count)];
    *step = (Step){made, 0, global, local};
    for (int d = 0; d < 3 && global.size[d]; d++) {
        size_t group = local.size[d] ? local.size[d] : 1;
        step->global.size[d] = (global.size[d] + group - 1) / group * group;
        step->dimensions++;
    }
    for (cl_uint i = 0; args[i].size; i++)
        check(clSetKernelArg(made, i, args[i].size, args[i].value), "setting an argument");
}

void run_steps(void)
{
    for (const Step *s = job.steps; s < job.steps + job.step_count; s++)
        check(clEnqueueNDRangeKernel(queue, s->kernel, s->dimensions, NULL, s->global.size,
                                     s->local.size[0] ? s->local.size : NULL, 0, NULL, NULL),
              "enqueuing a kernel");
    check(clFinish(queue), "finishing a launch");
}

void release_workload(const Object *objects, int count)
{
    clFinish(queue);
    for (int i = 0; i < job.step_count; i++)
        clReleaseKernel(job.steps[i].kernel);
    for (int i = 0; i < count; i++)
        clReleaseMemObject(objects[i].mem);
    for (int i = 0; i < job.sampler_count; i++)
        clReleaseSampler(job.samplers[i]);
    if (job.program)
        clReleaseProgram(job.program);
    memset(&job, 0, sizeof job);
}
