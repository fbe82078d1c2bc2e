/* Shared virtual memory, as the host sees it. */
#include "support/support.h"

#include <string.h>

CL_SUITE(svm);

static char *allocate(size_t size)
{
    char *bytes = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, size, 0);
    cr_assert_not_null(bytes);
    return bytes;
}

/* Whether `pointer` lies in a live allocation, as a buffer made on it tells. */
static bool is_shared(void *pointer)
{
    cl_mem buffer = KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 1, pointer));
    return CL_INFO(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER);
}

Test(svm, allocations_are_aligned_as_asked)
{
    cl_svm_mem_flags flags = is_on_gpu() ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    for (cl_uint alignment = 1; alignment <= 2 << 20; alignment *= 2) {
        for (size_t size = 1; size < 8 << 20; size *= 150) {
            char *bytes = clSVMAlloc(cl.context, flags, size, alignment);
            cr_assert(bytes && (uintptr_t)bytes % alignment == 0);
            bytes[size - 1] = 1;
            clSVMFree(cl.context, bytes);
        }
    }
}

Test(svm, bad_allocations_give_null)
{
    cr_assert_null(clSVMAlloc(cl.context, 0, 0, 0));
    cr_assert_null(clSVMAlloc(cl.context, 0, SIZE_MAX, 0));
    cr_assert_null(clSVMAlloc(cl.context, 0, 4, 3));
    cr_assert_null(clSVMAlloc(cl.context, CL_MEM_SVM_ATOMICS, 4, 0));
    cr_assert_null(clSVMAlloc(cl.context, CL_MEM_USE_HOST_PTR, 4, 0));
    cr_assert_null(clSVMAlloc(cl.context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, 0));
}

Test(svm, an_allocation_knows_its_bounds)
{
    char *bytes = allocate(100);
    const void *range = bytes + 50;
    cr_assert(is_shared(bytes) && is_shared(bytes + 99) && !is_shared(bytes + 100));
    CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 101,
                  bytes);
    CL_OK(clEnqueueSVMMigrateMem(cl.queue, 1, &range, (size_t[]){50}, 0, 0, NULL, NULL));
    CL_FAILS(clEnqueueSVMMigrateMem(cl.queue, 1, &range, (size_t[]){51}, 0, 0, NULL, NULL),
             CL_INVALID_VALUE);
    clSVMFree(cl.context, bytes);
}

Test(svm, freeing_anything_but_a_live_allocation_does_nothing)
{
    char *bytes = allocate(100), local;
    clSVMFree(cl.context, &local);
    clSVMFree(cl.context, bytes + 1);
    cr_assert(is_shared(bytes));
    clSVMFree(cl.context, bytes);
    clSVMFree(cl.context, bytes);
    cr_assert_not(is_shared(bytes));
}

Test(svm, commands_take_shared_and_system_memory_alike)
{
    char *shared = allocate(8), system[8] = "-------";
    CL_OK(clEnqueueSVMMemFill(cl.queue, shared, "ab", 2, 8, 0, NULL, NULL));
    CL_OK(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_WRITE, shared, 8, 0, NULL, NULL));
    shared[2] = 'X';
    CL_OK(clEnqueueSVMUnmap(cl.queue, shared, 0, NULL, NULL));
    CL_OK(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, system + 1, shared, 5, 0, NULL, NULL));
    cr_assert_str_eq(system, "-abXba-");

    CL_FAILS(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, shared + 1, shared, 2, 0, NULL, NULL),
             CL_MEM_COPY_OVERLAP);
    CL_FAILS(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, NULL, shared, 2, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueSVMMemFill(cl.queue, shared + 1, "ab", 2, 2, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_READ, shared, 0, 0, NULL, NULL),
             CL_INVALID_VALUE);
    clSVMFree(cl.context, shared);
}

Test(svm, an_enqueued_free_waits_its_turn)
{
    void *bytes = allocate(8);
    cl_event blocker = make_user_event();
    CL_OK(clEnqueueSVMFree(cl.queue, 1, &bytes, NULL, NULL, 1, &blocker, NULL));
    cr_assert(is_shared(bytes));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    cr_assert_not(is_shared(bytes));
}

static void CL_CALLBACK note_pointers(cl_command_queue queue, cl_uint count, void *pointers[],
                                      void *seen)
{
    if (queue == cl.queue)
        memcpy(seen, pointers, count * sizeof *pointers);
}

Test(svm, a_function_given_to_a_free_takes_its_place)
{
    void *pointers[] = {allocate(8), allocate(8)}, *seen[2] = {NULL};
    CL_OK(clEnqueueSVMFree(cl.queue, 2, pointers, note_pointers, seen, 0, NULL, NULL));
    CL_OK(clFinish(cl.queue));
    cr_assert_arr_eq(seen, pointers, sizeof seen);
    cr_assert(is_shared(pointers[0]) && is_shared(pointers[1]));
    clSVMFree(cl.context, pointers[0]);
    clSVMFree(cl.context, pointers[1]);
}
