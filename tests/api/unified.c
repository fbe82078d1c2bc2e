/* cl_intel_unified_shared_memory. tests/sched has what concerns commands in flight. */
#include "support/support.h"

#include <string.h>

CL_SUITE(unified);

static const cl_unified_shared_memory_type_intel types[] = {
    CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL};

#define ALLOCATION_INFO(type, pointer, name)                                                       \
    CL_INFO(type, EXTENSION(clGetMemAllocInfoINTEL), cl.context, pointer,                          \
            CL_MEM_ALLOC_##name##_INTEL)

static cl_int copy(void *to, const void *from, size_t size)
{
    return EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_TRUE, to, from, size, 0, NULL, NULL);
}

static cl_int fill(void *to, const void *pattern, size_t pattern_size, size_t size)
{
    return EXTENSION(clEnqueueMemFillINTEL)(cl.queue, to, pattern, pattern_size, size, 0, NULL,
                                            NULL);
}

static cl_bitfield capabilities(cl_device_info name)
{
    return CL_INFO(cl_bitfield, clGetDeviceInfo, cl.device, name);
}

Test(unified, a_gpu_claims_neither_the_hosts_atomics_nor_all_of_its_memory)
{
    cr_assert_eq(capabilities(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL), is_on_gpu() ? 7 : 15);
    cr_assert_eq(capabilities(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL),
                 is_on_gpu() ? 7 : 15);
    cr_assert_eq(capabilities(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL),
                 is_on_test_device() ? 3 : 15);
    cr_assert_eq(capabilities(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL),
                 is_on_gpu() ? 0 : 15);
}

Test(unified, an_allocation_describes_itself_from_any_of_its_bytes)
{
    for (size_t i = 0; i < BT_COUNT(types); i++) {
        char *bytes = make_unified(types[i], 100);
        cr_assert_eq(ALLOCATION_INFO(cl_uint, bytes + 99, TYPE), types[i]);
        cr_assert_eq(ALLOCATION_INFO(void *, bytes + 99, BASE_PTR), bytes);
        cr_assert_eq(ALLOCATION_INFO(size_t, bytes + 1, SIZE), 100);
        cr_assert_eq(ALLOCATION_INFO(cl_device_id, bytes, DEVICE),
                     types[i] == CL_MEM_TYPE_HOST_INTEL ? NULL : cl.device);
        cr_assert_eq(ALLOCATION_INFO(cl_uint, bytes + 100, TYPE), CL_MEM_TYPE_UNKNOWN_INTEL);
    }
    cr_assert_null(ALLOCATION_INFO(void *, make_shared(1), BASE_PTR));
    cr_assert_eq(ALLOCATION_INFO(size_t, NULL, SIZE), 0);

    cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                        CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    void *bytes = CL_MAKE(EXTENSION(clSharedMemAllocINTEL), cl.context, NULL, placed, 1, 1 << 16);
    cr_assert_eq((uintptr_t)bytes % (1 << 16), 0);
    cr_assert_eq(ALLOCATION_INFO(cl_bitfield, bytes, FLAGS), placed[1]);
    cr_assert_null(ALLOCATION_INFO(cl_device_id, bytes, DEVICE));
    CL_OK(EXTENSION(clMemFreeINTEL)(cl.context, bytes));
}

Test(unified, bad_allocations_and_frees_get_their_errors)
{
    clDeviceMemAllocINTEL_fn allocate = EXTENSION(clDeviceMemAllocINTEL);
    cl_mem_properties_intel twice[] = {CL_MEM_ALLOC_FLAGS_INTEL, 0, CL_MEM_ALLOC_FLAGS_INTEL, 0, 0};
    cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                        CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    CL_MAKE_FAILS(CL_INVALID_CONTEXT, allocate, NULL, cl.device, NULL, 1, 0);
    CL_MAKE_FAILS(CL_INVALID_DEVICE, allocate, cl.context, NULL, NULL, 1, 0);
    CL_MAKE_FAILS(CL_INVALID_VALUE, allocate, cl.context, cl.device, NULL, 1, 3);
    CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, allocate, cl.context, cl.device, NULL, 0, 0);
    CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, allocate, cl.context, cl.device, NULL, SIZE_MAX, 0);
    CL_MAKE_FAILS(CL_INVALID_PROPERTY, allocate, cl.context, cl.device, twice, 1, 0);
    CL_MAKE_FAILS(CL_INVALID_PROPERTY, allocate, cl.context, cl.device, placed, 1, 0);
    placed[1] |= CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
    CL_MAKE_FAILS(CL_INVALID_PROPERTY, EXTENSION(clSharedMemAllocINTEL), cl.context, NULL, placed,
                  1, 0);

    char *bytes = CL_MAKE(allocate, cl.context, cl.device, NULL, 2, 0);
    clMemFreeINTEL_fn free_now = EXTENSION(clMemBlockingFreeINTEL);
    clSVMFree(cl.context, bytes);
    CL_FAILS(free_now(cl.context, bytes + 1), CL_INVALID_VALUE);
    CL_FAILS(free_now(cl.context, make_shared(1)), CL_INVALID_VALUE);
    CL_OK(free_now(cl.context, NULL));
    CL_OK(free_now(cl.context, bytes));
    CL_FAILS(free_now(cl.context, bytes), CL_INVALID_VALUE);
}

Test(unified, bytes_move_between_all_kinds_and_stay_within_bounds)
{
    for (size_t i = 0; i < BT_COUNT(types) * BT_COUNT(types); i++) {
        char *from = make_unified(types[i % 3], 8), *to = make_unified(types[i / 3], 8);
        char text[9] = "";
        CL_OK(fill(from, "ab", 2, 8));
        CL_OK(EXTENSION(clEnqueueMemsetINTEL)(cl.queue, to, 0x100 + '-', 8, 0, NULL, NULL));
        CL_OK(copy(from + 2, "X", 1));
        CL_OK(copy(to + 1, from, 5));
        CL_OK(copy(text, to, 8));
        cr_assert_str_eq(text, "-abXba--");

        CL_OK(copy(to, from, 0));
        CL_FAILS(copy(to + 1, from, 8), CL_INVALID_VALUE);
        CL_FAILS(copy(to, from + 1, 8), CL_INVALID_VALUE);
        CL_FAILS(copy(to, to + 1, 2), CL_MEM_COPY_OVERLAP);
        CL_FAILS(fill(to + 2, "ab", 2, 8), CL_INVALID_VALUE);
        CL_FAILS(fill(to + 1, "ab", 2, 2), CL_INVALID_VALUE);
    }
}

Test(unified, hints_are_commands)
{
    void *bytes = make_unified(CL_MEM_TYPE_SHARED_INTEL, 8);
    clEnqueueMigrateMemINTEL_fn migrate = EXTENSION(clEnqueueMigrateMemINTEL);
    clEnqueueMemAdviseINTEL_fn advise = EXTENSION(clEnqueueMemAdviseINTEL);
    cl_event events[2];
    CL_OK(migrate(cl.queue, bytes, 8, 0, 0, NULL, &events[0]));
    CL_OK(advise(cl.queue, bytes, 8, 0, 1, events, &events[1]));
    CL_OK(clWaitForEvents(2, events));
    for (int i = 0; i < 2; i++)
        cr_assert_eq(CL_INFO(cl_uint, clGetEventInfo, KEEP(events[i]), CL_EVENT_COMMAND_TYPE),
                     i ? CL_COMMAND_MEMADVISE_INTEL : CL_COMMAND_MIGRATEMEM_INTEL);
    CL_FAILS(migrate(cl.queue, bytes, 8, 1 << 9, 0, NULL, NULL), CL_INVALID_VALUE);
    CL_FAILS(advise(cl.queue, bytes, 8, 1, 0, NULL, NULL), CL_INVALID_VALUE);
}

Test(unified, kernels_reach_every_kind_directly_and_through_pointers)
{
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(global ulong *table, global int *unused) { *(global int *)table[get_global_id(0)] += 1 + !!unused;
        }
    ),
        "");
    int *targets[3], value = 0;
    void *table = make_unified(CL_MEM_TYPE_DEVICE_INTEL, sizeof targets);
    for (int i = 0; i < 3; i++)
        CL_OK(copy(targets[i] = make_unified(types[i], sizeof i), &i, sizeof i));
    CL_OK(copy(table, targets, sizeof targets));
    CL_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, table));
    CL_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, &value)); /* any pointer is valid */
    CL_OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof targets, targets));
    CL_FAILS(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, 1, ""),
             CL_INVALID_VALUE);
    CL_FAILS(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool),
                                 &(cl_bool){CL_TRUE}),
             is_on_gpu() && cl.device_count == 1 ? CL_INVALID_OPERATION : CL_SUCCESS);
    launch(kernel, 3, 0);
    for (int i = 0; i < 3; i++) {
        CL_OK(copy(&value, targets[i], sizeof value));
        cr_assert_eq(value, i + 2);
    }
}

/* The range is large enough to get specialised code at once. */
Test(unified, pointers_into_one_allocation_may_overlap)
{
    enum { ITEMS = 2048 };
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(global int *a, global int *b) {
            size_t i = get_global_id(0);
            a[i] = 1;
            b[i] = 2;
            a[i] += 10;
        }
    ), "");
    int *values = make_unified(CL_MEM_TYPE_SHARED_INTEL, ITEMS * sizeof *values);
    CL_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, values));
    CL_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, values));
    launch(kernel, ITEMS, 0);
    cr_assert_eq(values[ITEMS - 1], 12);

    cl_mem buffer = KEEP(
        CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, ITEMS * sizeof *values, values));
    CL_OK(clSetKernelArg(kernel, 1, sizeof buffer, &buffer));
    launch(kernel, ITEMS, 0);
    cr_assert_eq(values[ITEMS - 1], 12);
}

Test(unified, a_buffer_over_an_allocation_has_its_very_bytes)
{
    for (size_t i = 0; i < BT_COUNT(types); i++) {
        char *bytes = make_unified(types[i], 8), text[9] = "";
        cl_mem buffer =
            KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 4, bytes + 4));
        CL_OK(fill(bytes, "-", 1, 8));
        write_buffer(buffer, "abc", 3);
        read_buffer(buffer, bytes, 2);
        CL_OK(copy(text, bytes, 8));
        cr_assert_str_eq(text, "ab--abc-");
        CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 5,
                      bytes + 4);
        if (types[i] != CL_MEM_TYPE_DEVICE_INTEL || !is_on_test_device())
            continue;
        CL_MAKE_FAILS(CL_INVALID_HOST_PTR, clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, 4,
                      bytes);
        CL_MAKE_FAILS(CL_INVALID_OPERATION, clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE,
                      CL_MAP_READ, 0, 4, 0, NULL, NULL);
    }
}
