#include "support/support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

struct fixture cl;

static struct kept {
    struct kept *older;
    void *handle;
    release_fn *release;
} *newest_kept;

/* NULL, "alone" or "with-cpu". */
static const char *test_device_choice(void)
{
    return getenv("BATON_TEST_DEVICE");
}

bool is_on_test_device(void)
{
    return test_device_choice() != NULL;
}

/* NULL, "real" or "stand-in". */
static const char *gpu_choice(void)
{
    return getenv("BATON_TEST_GPU");
}

bool is_on_gpu(void)
{
    return is_on_test_device() && gpu_choice();
}

bool is_on_stand_in(void)
{
    return is_on_gpu() && strcmp(gpu_choice(), "stand-in") == 0;
}

void choose_cpu(void)
{
    unsetenv("BATON_TEST_DEVICE");
}

/* The runtime asks for the driver by name, and so gets the one that is loaded. */
struct cuda_stand_in_controls *load_stand_in(void)
{
    void *library = dlopen(BATON_BUILD_DIR "/cuda-stand-in/libcuda.so.1", RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    return dlsym(library, "cuda_stand_in_controls");
}

/* Before main(), so that it also holds for tests that open the device in their own way. */
__attribute__((constructor)) static void select_built_runtime(void)
{
    bool needs_other_library = is_on_test_device() && !is_on_gpu();
    setenv("OCL_ICD_VENDORS", needs_other_library ? TEST_DEVICE_DIR : BATON_BUILD_DIR, true);
    setenv("BATON_DEVICES", is_on_gpu() ? "cpu,gpu" : "cpu", true);
    setenv("BATON_CACHE_DIR", BATON_BUILD_DIR "/test-cache", false);
}

void open_device(void)
{
    if (is_on_stand_in())
        load_stand_in();
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_CPU, 1, &cl.devices[0], NULL));
    cl.device_count = 1;
    if (is_on_test_device()) {
        cl.device_count += strcmp(test_device_choice(), "with-cpu") == 0;
        cl.devices[1] = cl.devices[0];
        cl_int err = clGetDeviceIDs(cl.platform,
                                    is_on_gpu() ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ACCELERATOR,
                                    1, &cl.devices[0], NULL);
        if (err == CL_DEVICE_NOT_FOUND && is_on_gpu() && !is_on_stand_in())
            cr_skip_test("there is no GPU");
        CL_OK(err);
    }
    cl.device = cl.devices[0];
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, cl.device_count, cl.devices, NULL, NULL));
    cl.queue = make_queue(0);
}

void open_old_processor(void)
{
    cr_assert_eq(setenv("BATON_CPU", "x86-64-v2", true), 0);
    open_device();
}

void close_device(void)
{
    while (newest_kept) {
        struct kept *kept = newest_kept;
        newest_kept = kept->older;
        CL_OK(kept->release(kept->handle));
        free(kept);
    }
    cl = (struct fixture){0};
}

cl_int status_of(cl_event event)
{
    return CL_INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void *keep(void *handle, release_fn *release)
{
    struct kept *kept = malloc(sizeof *kept);
    if (!kept)
        abort();
    *kept = (struct kept){newest_kept, handle, release};
    newest_kept = kept;
    return handle;
}

cl_command_queue make_queue(cl_command_queue_properties properties)
{
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, properties, 0};
    return KEEP(CL_MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, list));
}

cl_event make_user_event(void)
{
    return KEEP(CL_MAKE(clCreateUserEvent, cl.context));
}

cl_mem make_buffer(size_t size, const void *contents)
{
    void *zeros = contents ? NULL : calloc(1, size);
    cl_mem buffer = CL_MAKE(clCreateBuffer, cl.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                            size, contents ? (void *)contents : zeros);
    free(zeros);
    return KEEP(buffer);
}

static cl_int free_shared(void *bytes)
{
    clSVMFree(cl.context, bytes);
    return CL_SUCCESS;
}

void *make_shared(size_t size)
{
    void *bytes = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, size, 0);
    cr_assert_not_null(bytes);
    return keep(memset(bytes, 0, size), free_shared);
}

static cl_int free_unified(void *bytes)
{
    return EXTENSION(clMemBlockingFreeINTEL)(cl.context, bytes);
}

void *make_unified(cl_unified_shared_memory_type_intel type, size_t size)
{
    if (type == CL_MEM_TYPE_HOST_INTEL)
        return keep(CL_MAKE(EXTENSION(clHostMemAllocINTEL), cl.context, NULL, size, 0),
                    free_unified);
    clDeviceMemAllocINTEL_fn allocate = type == CL_MEM_TYPE_DEVICE_INTEL
                                            ? EXTENSION(clDeviceMemAllocINTEL)
                                            : EXTENSION(clSharedMemAllocINTEL);
    return keep(CL_MAKE(allocate, cl.context, cl.device, NULL, size, 0), free_unified);
}

void read_buffer(cl_mem buffer, void *destination, size_t size)
{
    CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, size, destination, 0, NULL, NULL));
}

void write_buffer(cl_mem buffer, const void *source, size_t size)
{
    CL_OK(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, size, source, 0, NULL, NULL));
}

int usual_sub_group_size(void)
{
    return is_on_gpu() ? 32 : 16;
}

cl_program build_program(const char *source, const char *options)
{
    cl_program program = KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL));
    cl_int err = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (err != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        cr_assert_fail("clBuildProgram gave %s:\n%s", bt_error_name(err), log);
    }
    return program;
}

cl_kernel make_kernel(cl_program program, const char *name)
{
    return KEEP(CL_MAKE(clCreateKernel, program, name));
}

cl_kernel build_kernel(const char *source, const char *options)
{
    cl_kernel kernel = NULL;
    CL_OK(clCreateKernelsInProgram(build_program(source, options), 1, &kernel, NULL));
    cr_assert_not_null(kernel, "the source has no kernel");
    return KEEP(kernel);
}

void set_arguments(cl_kernel kernel, const struct argument *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cl_int err = clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
        if (err != CL_SUCCESS)
            cr_assert_fail("argument %zu gave %s", i, bt_error_name(err));
    }
}

void launch(cl_kernel kernel, size_t global_size, size_t local_size)
{
    launch_range(kernel, 1, &global_size, local_size ? &local_size : NULL);
}

void launch_range(cl_kernel kernel, cl_uint dimensions, const size_t *global_size,
                  const size_t *local_size)
{
    cl_event done;
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, dimensions, NULL, global_size, local_size, 0,
                                 NULL, &done));
    CL_OK(clWaitForEvents(1, &done));
    CL_OK(clReleaseEvent(done));
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

void fill_random(void *bytes, size_t size, uint64_t seed)
{
    for (size_t done = 0; done < size; done += sizeof seed) {
        uint64_t bits = next_random(&seed);
        memcpy((char *)bytes + done, &bits, BT_MIN(sizeof bits, size - done));
    }
}
