/* Memory that the GPU shares with the host and the CPU device. */
#include "gpu/rig.h"

#include <stdlib.h>
#include <string.h>

GPU_SUITE(gpu_memory, open_gpu_and_cpu);

/* More than one step, with a short last chunk, from an odd address. */
Test(gpu_memory, large_pageable_transfers_arrive_whole)
{
    enum { SIZE = (35 << 20) + 12345 };
    char *written = malloc(SIZE + 1), *read = calloc(SIZE + 4, 1);
    fill_random(written + 1, SIZE, 7);
    cl_mem buffer = KEEP(CL_MAKE(clCreateBuffer, cl.context, 0, SIZE + 5, NULL));
    CL_OK(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 5, SIZE, written + 1, NO_EVENTS, NULL));
    CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 5, SIZE, read + 3, NO_EVENTS, NULL));
    cr_assert_eq(memcmp(written + 1, read + 3, SIZE), 0);
    cr_assert(!read[2] && !read[SIZE + 3]);
    free(written);
    free(read);
}

Test(gpu_memory, a_large_mapping_is_pinned_until_its_buffer_goes)
{
    enum { SIZE = 1 << 20 };
    struct cuda_stand_in_controls *driver = stand_in();
    cl_mem buffer = CL_MAKE(clCreateBuffer, cl.context, CL_MEM_ALLOC_HOST_PTR, SIZE, NULL);
    void *mapped = CL_MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE,
                           NO_EVENTS, NULL);
    cr_assert_geq(driver->registered_bytes, SIZE);
    CL_OK(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, NO_EVENTS, NULL));
    CL_OK(clReleaseMemObject(buffer));
    AWAIT(driver->registered_bytes == 0);
}

static cl_command_queue make_cpu_queue(void)
{
    return KEEP(CL_MAKE(clCreateCommandQueueWithProperties, cl.context, cl.devices[1], NULL));
}

Test(gpu_memory, both_devices_follow_the_same_pointers)
{
    struct link {
        struct link *next;
        cl_long value;
    } *links = make_shared(3 * sizeof *links);
    links[0].next = &links[2];
    links[2].next = &links[1];
    cl_kernel kernel = build_kernel(SOURCE(
        struct link { global struct link *next; long value; };
        kernel void k(global struct link *link) {
            for (int i = 1; link; link = link->next)
                link->value = link->value * 10 + i++;
        }
    ), "");
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, links));
    ASSERT_ENDS(enqueue(cl.queue, kernel, 1, 1), CL_COMPLETE);
    ASSERT_ENDS(enqueue(make_cpu_queue(), kernel, 1, 1), CL_COMPLETE);
    cr_assert(links[0].value == 11 && links[2].value == 22 && links[1].value == 33);
}

Test(gpu_memory, unified_allocations_are_pinned_device_and_managed_memory)
{
    enum { SIZE = 1 << 20 };
    struct cuda_stand_in_controls *driver = stand_in();
    uint64_t before = driver->device_bytes;
    make_unified(CL_MEM_TYPE_DEVICE_INTEL, SIZE);
    cr_assert_geq(driver->device_bytes, before + SIZE);
    char *shared = make_unified(CL_MEM_TYPE_SHARED_INTEL, SIZE);
    cr_assert_eq(driver->managed_allocations, 1);
    make_unified(CL_MEM_TYPE_HOST_INTEL, SIZE);
    make_bump(make_buffer(sizeof(cl_int), NULL));
    cr_assert(driver->registered_bytes >= SIZE && driver->registered_bytes < 2 * SIZE);

    clEnqueueMigrateMemINTEL_fn migrate = EXTENSION(clEnqueueMigrateMemINTEL);
    CL_OK(migrate(cl.queue, shared + 1, SIZE, 0, NO_EVENTS, NULL));
    CL_OK(migrate(cl.queue, shared, 9, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS, NULL));
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(driver->prefetched_bytes, SIZE - 10);

    driver->is_full = true;
    CL_MAKE_FAILS(CL_OUT_OF_RESOURCES, EXTENSION(clDeviceMemAllocINTEL), cl.context, cl.device,
                  NULL, 1, 0);
}

Test(gpu_memory, a_full_device_refuses_a_buffer_and_loses_nothing)
{
    struct cuda_stand_in_controls *driver = stand_in();
    cl_mem counter = make_buffer(sizeof(cl_int), &(cl_int){40});
    cl_kernel bump = make_bump(counter);
    ASSERT_ENDS(enqueue(make_cpu_queue(), bump, 1, 1), CL_COMPLETE);

    driver->is_full = true;
    CL_FAILS(clEnqueueNDRangeKernel(cl.queue, bump, 1, NULL, &(size_t){1}, NULL, NO_EVENTS, NULL),
             CL_MEM_OBJECT_ALLOCATION_FAILURE);
    driver->is_full = false;
    launch(bump, 1, 1);
    cr_assert_eq(first_word(counter), 42);
}

Test(gpu_memory, a_kernel_that_faults_fails_and_the_cpu_goes_on)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel wild = build_kernel("kernel void k(ulong p) { *(volatile global int *)p = 1; }", "");
    cl_kernel bump = make_bump(counter);
    SET_ARGS(wild, ARG((cl_ulong)64));
    ASSERT_ENDS(enqueue(cl.queue, wild, 1, 1), CL_OUT_OF_RESOURCES);

    CL_FAILS(clEnqueueNDRangeKernel(cl.queue, bump, 1, NULL, &(size_t){1}, NULL, NO_EVENTS, NULL),
             CL_OUT_OF_RESOURCES);
    cl.queue = make_cpu_queue();
    launch(bump, 1, 1);
    cr_assert_eq(first_word(counter), 1);
}
