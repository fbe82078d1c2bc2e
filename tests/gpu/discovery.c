/* Which devices the platform offers, with drivers of every sort. */
#include "gpu/rig.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct cuda_stand_in_controls *driver;

static void load_driver(void)
{
    choose_gpu();
    setenv("OCL_ICD_PLATFORM_SORT", "none", true); /* or the loader would ask for GPUs */
    driver = stand_in();
}

TestSuite(discovery, .init = load_driver, .timeout = 120);

/* A letter for each device of that type, in order. */
static const char *devices_of(cl_device_type type)
{
    static char letters[17];
    cl_device_id devices[16];
    cl_uint count = 0;
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    clGetDeviceIDs(cl.platform, type, BT_COUNT(devices), devices, &count);
    memset(letters, 0, sizeof letters);
    for (cl_uint i = 0; i < count; i++) {
        type = CL_INFO(cl_device_type, clGetDeviceInfo, devices[i], CL_DEVICE_TYPE);
        letters[i] = type & CL_DEVICE_TYPE_GPU ? 'g' : 'c';
    }
    return letters;
}

#define ASSERT_DEVICES(type, letters) cr_assert_eq(strcmp(devices_of(type), letters), 0)

static void expect_no_gpu(const char *reason)
{
    char log[4096] = "";
    int file = memfd_create("log", 0), usual = dup(STDERR_FILENO);
    setenv("BATON_LOG", "1", true);
    dup2(file, STDERR_FILENO);
    const char *found = devices_of(CL_DEVICE_TYPE_ALL);
    dup2(usual, STDERR_FILENO);
    cr_assert_eq(strcmp(found, "c"), 0);
    cr_assert(pread(file, log, sizeof log - 1, 0) > 0 && strstr(log, reason), "%s", log);
}

Test(discovery, leaves_the_driver_alone_until_a_gpu_is_asked_for)
{
    driver->device_count = 2;
    ASSERT_DEVICES(CL_DEVICE_TYPE_DEFAULT, "c");
    ASSERT_DEVICES(CL_DEVICE_TYPE_CPU, "c");
    cr_assert_not(driver->was_initialised);
    ASSERT_DEVICES(CL_DEVICE_TYPE_ALL, "cgg");
    cr_assert_not(driver->has_context);
}

Test(discovery, puts_the_gpu_first_on_request)
{
    setenv("BATON_DEVICES", "gpu,cpu", true);
    ASSERT_DEVICES(CL_DEVICE_TYPE_ALL, "gc");
    ASSERT_DEVICES(CL_DEVICE_TYPE_DEFAULT, "g");
}

Test(discovery, offers_only_the_gpu_on_request)
{
    setenv("BATON_DEVICES", "gpu", true);
    ASSERT_DEVICES(CL_DEVICE_TYPE_ALL, "g");
    ASSERT_DEVICES(CL_DEVICE_TYPE_CPU, "");
}

Test(discovery, offers_only_the_cpu_on_request)
{
    setenv("BATON_DEVICES", "cpu", true);
    ASSERT_DEVICES(CL_DEVICE_TYPE_ALL, "c");
    cr_assert_not(driver->was_initialised);
}

Test(discovery, passes_over_an_old_driver)
{
    driver->driver_version = 11020;
    expect_no_gpu("11.4");
}

Test(discovery, passes_over_a_driver_that_cannot_start)
{
    driver->init_result = 100;
    expect_no_gpu("no GPU");
}

Test(discovery, passes_over_an_old_gpu)
{
    driver->compute_major = 6;
    expect_no_gpu("compute capability 7.0");
}

Test(discovery, a_queue_of_the_cpu_copies_and_fills_the_memory_of_a_gpu_that_has_none)
{
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 2, cl.devices, NULL));
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, 2, cl.devices, NULL, NULL));
    cl.queue = KEEP(CL_MAKE(clCreateCommandQueue, cl.context, cl.devices[0], 0));
    cl.device = cl.devices[1];

    char *bytes = make_unified(CL_MEM_TYPE_DEVICE_INTEL, 4), text[5] = "";
    CL_OK(EXTENSION(clEnqueueMemsetINTEL)(cl.queue, bytes, '-', 4, NO_EVENTS, NULL));
    read_buffer(make_buffer(2, "ab"), bytes + 1, 2);
    CL_OK(EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_TRUE, text, bytes, 4, NO_EVENTS, NULL));
    cr_assert_eq(strcmp(text, "-ab-"), 0);
    close_device();
}
