/* Sub-devices, on a machine that hwloc imagines: 2 NUMA nodes, each with 2 L3 caches of 2 cores of
 * 2 hardware threads. */
#include "support/support.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { UNITS = 16 };

static void open_imagined_device(void)
{
    setenv("HWLOC_SYNTHETIC", "package:2 numa:1 l3:2 l2:2 l1d:1 core:1 pu:2", true);
    setenv("BATON_THREADS", "16", true);
    choose_cpu();
    open_device();
}

TestSuite(sub_device, .init = open_imagined_device, .fini = close_device, .timeout = 60);

#define SCHEME(...) ((cl_device_partition_property[]){__VA_ARGS__, 0})
#define EQUALLY(units) SCHEME(CL_DEVICE_PARTITION_EQUALLY, units)
#define BY_COUNTS(...) SCHEME(CL_DEVICE_PARTITION_BY_COUNTS, __VA_ARGS__, 0)
#define BY_DOMAIN(domain)                                                                          \
    SCHEME(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_##domain)

static cl_uint split(cl_device_id device, const cl_device_partition_property *scheme,
                     cl_device_id parts[UNITS])
{
    cl_uint count;
    CL_OK(clCreateSubDevices(device, scheme, UNITS, parts, &count));
    for (cl_uint i = 0; i < count; i++)
        KEEP(parts[i]);
    return count;
}

static cl_uint units_of(cl_device_id device)
{
    return CL_INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

static void expect_scheme(cl_device_id device, const cl_device_partition_property *scheme,
                          size_t length)
{
    cl_device_partition_property answer[8];
    size_t size;
    CL_OK(clGetDeviceInfo(device, CL_DEVICE_PARTITION_TYPE, sizeof answer, answer, &size));
    cr_assert_eq(size, length * sizeof *scheme);
    cr_assert_arr_eq(answer, scheme, size);
}

Test(sub_device, equal_parts_leave_the_remainder_unused)
{
    cl_device_id parts[UNITS];
    cr_assert_eq(split(cl.device, EQUALLY(5), parts), 3);
    cr_assert_eq(units_of(parts[2]), 5);
    cr_assert_eq(CL_INFO(cl_device_id, clGetDeviceInfo, parts[0], CL_DEVICE_PARENT_DEVICE),
                 cl.device);
    expect_scheme(parts[1], EQUALLY(5), 3);
}

Test(sub_device, one_equal_part_may_be_the_whole)
{
    cl_device_id parts[UNITS];
    cr_assert_eq(split(cl.device, EQUALLY(UNITS), parts), 1);
    cr_assert_eq(units_of(parts[0]), UNITS);
    cr_assert_neq(parts[0], cl.device);
}

Test(sub_device, counts_give_parts_of_those_sizes)
{
    cl_device_id parts[UNITS];
    cr_assert_eq(split(cl.device, BY_COUNTS(1, 12, 3), parts), 3);
    cr_assert(units_of(parts[0]) == 1 && units_of(parts[1]) == 12 && units_of(parts[2]) == 3);
    expect_scheme(parts[0], BY_COUNTS(1, 12, 3), 6);
}

Test(sub_device, domains_follow_the_topology)
{
    cl_device_id parts[UNITS];
    cr_assert_eq(split(cl.device, BY_DOMAIN(NUMA), parts), 2);
    cr_assert_eq(split(cl.device, BY_DOMAIN(L3_CACHE), parts), 4);
    cr_assert_eq(split(cl.device, BY_DOMAIN(L1_CACHE), parts), 8);
    cr_assert_eq(units_of(parts[7]), 2);
    CL_FAILS(clCreateSubDevices(cl.device, BY_DOMAIN(L4_CACHE), UNITS, parts, NULL),
             CL_INVALID_VALUE);
}

Test(sub_device, the_next_domain_descends_a_level_at_a_time)
{
    cl_device_id parts[UNITS];
    cr_assert_eq(split(cl.device, BY_DOMAIN(NEXT_PARTITIONABLE), parts), 2);
    expect_scheme(parts[1], BY_DOMAIN(NUMA), 3);
    cr_assert_eq(split(parts[1], BY_DOMAIN(NEXT_PARTITIONABLE), parts), 2);
    expect_scheme(parts[1], BY_DOMAIN(L3_CACHE), 3);
    cr_assert_eq(split(parts[1], BY_DOMAIN(NEXT_PARTITIONABLE), parts), 2);
    expect_scheme(parts[1], BY_DOMAIN(L2_CACHE), 3);
    cr_assert_eq(
        CL_INFO(cl_bitfield, clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_AFFINITY_DOMAIN), 0);
}

Test(sub_device, bad_schemes_are_refused)
{
    cl_device_id parts[UNITS];
    CL_FAILS(clCreateSubDevices(cl.device, NULL, UNITS, parts, NULL), CL_INVALID_VALUE);
    CL_FAILS(clCreateSubDevices(cl.device, SCHEME(0x7777, 1), UNITS, parts, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clCreateSubDevices(cl.device, EQUALLY(0), UNITS, parts, NULL), CL_INVALID_VALUE);
    CL_FAILS(clCreateSubDevices(cl.device, EQUALLY(4), 3, parts, NULL), CL_INVALID_VALUE);
    CL_FAILS(clCreateSubDevices(cl.device, EQUALLY(17), UNITS, parts, NULL),
             CL_INVALID_DEVICE_PARTITION_COUNT);
    CL_FAILS(clCreateSubDevices(cl.device, BY_COUNTS(9, 8), UNITS, parts, NULL),
             CL_INVALID_DEVICE_PARTITION_COUNT);
    CL_FAILS(clCreateSubDevices(cl.device, BY_COUNTS(2, -1), UNITS, parts, NULL),
             CL_INVALID_DEVICE_PARTITION_COUNT);
}

Test(sub_device, only_sub_devices_count_references)
{
    cl_device_id parts[UNITS];
    split(cl.device, EQUALLY(8), parts);
    CL_OK(clRetainDevice(KEEP(parts[0])));
    CL_OK(clReleaseDevice(cl.device));
    cr_assert_eq(CL_INFO(cl_uint, clGetDeviceInfo, parts[0], CL_DEVICE_REFERENCE_COUNT), 2);
    cr_assert_eq(CL_INFO(cl_uint, clGetDeviceInfo, cl.device, CL_DEVICE_REFERENCE_COUNT), 1);
}

Test(sub_device, several_share_a_context_and_its_buffers)
{
    cl_device_id parts[UNITS];
    split(cl.device, EQUALLY(8), parts);
    cl_context context = KEEP(CL_MAKE(clCreateContext, NULL, 2, parts, NULL, NULL));
    cl_command_queue first = KEEP(CL_MAKE(clCreateCommandQueue, context, parts[0], 0));
    cl_command_queue second = KEEP(CL_MAKE(clCreateCommandQueue, context, parts[1], 0));
    cl_mem buffer = KEEP(CL_MAKE(clCreateBuffer, context, 0, 8 << 20, NULL));

    int pattern = 12345, last = 0;
    cl_event filled;
    CL_OK(clEnqueueFillBuffer(first, buffer, &pattern, 4, 0, 8 << 20, 0, NULL, &filled));
    KEEP(filled);
    CL_OK(clEnqueueReadBuffer(second, buffer, CL_TRUE, (8 << 20) - 4, 4, &last, 1, &filled, NULL));
    cr_assert_eq(last, pattern);
}

Test(sub_device, runs_a_program_that_was_built_for_its_parent)
{
    const char *source = "kernel void k(global int *out) { *out = 7; }";
    cl_device_id devices[1 + UNITS] = {cl.device};
    split(cl.device, EQUALLY(8), devices + 1);
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, 3, devices, NULL, NULL));
    cl.queue = KEEP(CL_MAKE(clCreateCommandQueue, cl.context, devices[2], 0));
    cl_program program = KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL));
    CL_OK(clBuildProgram(program, 1, &cl.device, NULL, NULL, NULL));
    cr_assert_eq(CL_INFO(cl_build_status, clGetProgramBuildInfo, program, devices[1],
                         CL_PROGRAM_BUILD_STATUS),
                 CL_BUILD_SUCCESS);

    int out = 0;
    cl_kernel kernel = make_kernel(program, "k");
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, &out));
    launch(kernel, 1, 0);
    cr_assert_eq(out, 7);
}

Test(sub_device, a_kernel_that_never_yields_takes_only_its_own_compute_units)
{
    enum { STARTED, RELEASED };
    static atomic_int shared[2];
    cl_device_id parts[UNITS];
    split(cl.device, BY_COUNTS(2, 1), parts);
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, 2, parts, NULL, NULL));
    cl_command_queue busy = KEEP(CL_MAKE(clCreateCommandQueue, cl.context, parts[0], 0));
    cl.queue = KEEP(CL_MAKE(clCreateCommandQueue, cl.context, parts[1], 0));
    cl_program program = build_program(SOURCE(
        kernel void spin(global atomic_int *shared) {
            atomic_fetch_add(&shared[0], 1);
            while (!atomic_load(&shared[1])) {}
        }
        kernel void release(global atomic_int *shared, global int *started) {
            *started = atomic_load(&shared[0]);
            atomic_store(&shared[1], 1);
        }), "-cl-std=CL3.0");
    cl_kernel spin = make_kernel(program, "spin"), release = make_kernel(program, "release");

    int started = 0;
    CL_OK(clSetKernelArgSVMPointer(spin, 0, shared));
    CL_OK(clSetKernelArgSVMPointer(release, 0, shared));
    CL_OK(clSetKernelArgSVMPointer(release, 1, &started));
    CL_OK(
        clEnqueueNDRangeKernel(busy, spin, 1, NULL, &(size_t){UNITS}, &(size_t){1}, 0, NULL, NULL));
    while (shared[STARTED] == 0)
        sched_yield();
    launch(release, 1, 0);
    CL_OK(clFinish(busy));
    cr_assert(started <= 2 && shared[STARTED] == UNITS && shared[RELEASED], "%d had started",
              started);
}
