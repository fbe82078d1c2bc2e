/* The driver runs out of memory at every point of a whole program in turn. */
#include "gpu/rig.h"
#include "support/recording.h"

#include <string.h>

static struct cuda_stand_in_controls *driver;

static void find_devices(void)
{
    choose_gpu();
    driver = stand_in();
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_GPU, 1, &cl.device, NULL));
}

TestSuite(driver_shortage, .init = find_devices, .timeout = 120);

enum { WORDS = 32 << 10, KERNELS = 20 }; /* enough to be pinned, and for a batch */

static const char source[] = SOURCE(
    kernel void brief(global int *p) { p[get_global_id(0)]++; }
    kernel void loops(global int *p, global int *shared) { while (p[1] < *shared) p[1]++; }
);

/* Something may fail only once the driver has, and then with an error that says so. */
static bool succeeds(cl_int err)
{
    bool is_shortage = err == CL_OUT_OF_RESOURCES || err == CL_OUT_OF_HOST_MEMORY ||
                       err == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                       err == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    cr_assert(err == CL_SUCCESS || (is_shortage && driver->fail_in <= 0), "%s", bt_error_name(err));
    return err == CL_SUCCESS;
}

/* Each command waits for the last, which inherits any failure. */
#define THEN(function, ...)                                                                        \
    (succeeds(function(cl.queue, __VA_ARGS__, EVENTS(last), &last)) && KEEP(last))

/* Launches the kernel twice, as a graph. */
static bool replay_twice(cl_kernel kernel, cl_event *last)
{
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    record_launch(buffer, kernel, 1, 1);
    record_launch(buffer, kernel, 1, 1);
    finalize(buffer);
    return succeeds(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, EVENTS(*last), last)) &&
           KEEP(*last);
}

static bool run_commands(cl_program program, cl_int *shared)
{
    cl_mem buffer = make_buffer(WORDS * sizeof(cl_int), NULL);
    cl_kernel brief = make_kernel(program, "brief"), loops = make_kernel(program, "loops");
    SET_ARGS(brief, ARG(buffer));
    SET_ARGS(loops, ARG(buffer));
    CL_OK(clSetKernelArgSVMPointer(loops, 1, shared));
    *shared = 100;

    cl_event go = make_user_event(), last = go;
    size_t one = 1;
    bool works = THEN(clEnqueueFillBuffer, buffer, &(cl_int){5}, 4, 0, 16);
    for (int i = 0; i < KERNELS && works; i++)
        works = THEN(clEnqueueNDRangeKernel, brief, 1, NULL, &one, &one);
    works = works && THEN(clEnqueueNDRangeKernel, loops, 1, NULL, &one, &one) &&
            THEN(clEnqueueNDRangeKernel, brief, 1, NULL, &one, &one) &&
            replay_twice(brief, &last) && THEN(clEnqueueCopyBuffer, buffer, buffer, 0, 16, 8);
    CL_OK(clSetUserEventStatus(go, CL_COMPLETE));
    if (!succeeds(final_status(last)) || !works)
        return false;

    cl_int err, *words = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                                            WORDS * sizeof *words, NO_EVENTS, NULL, &err);
    if (!succeeds(err))
        return false;
    cr_assert_eq(memcmp(words, (cl_int[]){28, 100, 5, 5, 28, 100, 0}, 7 * sizeof *words), 0);
    return succeeds(clEnqueueUnmapMemObject(cl.queue, buffer, words, NO_EVENTS, NULL));
}

static bool run_program(void)
{
    cl_int err;
    cl_platform_id platform = cl.platform;
    cl_device_id device = cl.device;
    cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, 1, &device, NULL, NULL));
    cl.queue = clCreateCommandQueueWithProperties(cl.context, device, timed, &err);
    bool works = succeeds(err) && KEEP(cl.queue);
    if (works) {
        cl_int *shared = clSVMAlloc(cl.context, 0, sizeof *shared, 0);
        works = succeeds(shared ? CL_SUCCESS : CL_OUT_OF_RESOURCES) &&
                run_commands(build_program(source, ""), shared);
        CL_OK(clFinish(cl.queue));
        clSVMFree(cl.context, shared);
    }
    close_device();
    cl.platform = platform;
    cl.device = device;
    return works;
}

/* It ends with the first run that makes fewer calls than `step`. */
Test(driver_shortage, any_one_call_may_fail_and_the_next_try_works)
{
    int failures = 0;
    for (int step = 1; driver->fail_in <= 0; step++) {
        driver->fail_in = step;
        failures += !run_program();
    }
    driver->fail_in = 0;
    cr_assert_gt(failures, KERNELS);
    cr_assert(run_program());
    AWAIT(driver->modules == 1 && !driver->managed_allocations && !driver->registered_bytes);
}
