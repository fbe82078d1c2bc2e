/* Shared virtual memory. Transfers take any pointer. */
#include "core/memory/svm.h"

#include "api/memory_checks.h"
#include "core/memory/allocation.h"

static cl_int check_allocation(cl_context context, cl_svm_mem_flags flags, size_t size,
                               cl_uint alignment)
{
    cl_svm_mem_flags sharing = flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    cl_svm_mem_flags access = flags & BT_KERNEL_ACCESS_FLAGS;
    cl_ulong limit = context->max_allocation;

    if (flags != (sharing | access) || sharing == CL_MEM_SVM_ATOMICS ||
        !bt_are_memory_flags(access))
        return bt_fail(context, CL_INVALID_VALUE,
                       "shared memory flags 0x%lx are unknown or contradict each other", flags);
    if (sharing && !(context->svm_capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        return bt_fail(context, CL_INVALID_VALUE,
                       "no device of the context has fine-grained memory");
    if (size == 0 || size > limit)
        return bt_fail(context, CL_INVALID_VALUE,
                       "a shared allocation has from 1 to %lu bytes, not %zu", limit, size);
    return bt_check_alignment(context, alignment);
}

CL_API_ENTRY void *CL_API_CALL clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                                          cl_uint alignment)
{
    if (!bt_is(context, BT_CONTEXT) ||
        check_allocation(context, flags, size, alignment) != CL_SUCCESS)
        return NULL;

    struct bt_allocation_request request = {.type = CL_MEM_TYPE_UNKNOWN_INTEL,
                                            .size = size,
                                            .alignment = BT_MAX(alignment, 1),
                                            .is_read_only = flags & CL_MEM_READ_ONLY};
    void *pointer = NULL;
    bt_allocate(context, &request, &pointer);
    return pointer;
}

CL_API_ENTRY void CL_API_CALL clSVMFree(cl_context context, void *svm_pointer)
{
    if (bt_is(context, BT_CONTEXT))
        bt_svm_free(context, svm_pointer);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueSVMFree(cl_command_queue command_queue,
                                                 cl_uint num_svm_pointers, void *svm_pointers[],
                                                 bt_svm_free_fn *pfn_free_func, void *user_data,
                                                 cl_uint num_events_in_wait_list,
                                                 const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_SVM_FREE, false);
    cl_int err = bt_check_enqueue(&enqueue);
    if (err != CL_SUCCESS)
        return err;
    if (!num_svm_pointers != !svm_pointers)
        return bt_fail(command_queue->context, CL_INVALID_VALUE,
                       "the list of pointers and its length disagree");
    return bt_enqueue_svm_free(&enqueue, svm_pointers, num_svm_pointers, pfn_free_func, user_data);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueSVMMemcpy(cl_command_queue command_queue,
                                                   cl_bool blocking_copy, void *dst_ptr,
                                                   const void *src_ptr, size_t size,
                                                   cl_uint num_events_in_wait_list,
                                                   const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_SVM_MEMCPY, blocking_copy);
    return bt_copy_pointers(&enqueue, dst_ptr, src_ptr, size);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr,
                                                    const void *pattern, size_t pattern_size,
                                                    size_t size, cl_uint num_events_in_wait_list,
                                                    const cl_event *event_wait_list,
                                                    cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_SVM_MEMFILL, false);
    return bt_fill_pointer(&enqueue, svm_ptr, pattern, pattern_size, size);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueSVMMap(cl_command_queue command_queue,
                                                cl_bool blocking_map, cl_map_flags flags,
                                                void *svm_ptr, size_t size,
                                                cl_uint num_events_in_wait_list,
                                                const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_SVM_MAP, blocking_map);
    struct bt_endpoint endpoint = {.start = (uintptr_t)svm_ptr};
    cl_int err = bt_check_enqueue(&enqueue);
    return err == CL_SUCCESS ? bt_map(&enqueue, BT_ROW(size), &endpoint, flags, &svm_ptr) : err;
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr,
                                                  cl_uint num_events_in_wait_list,
                                                  const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_SVM_UNMAP, false);
    cl_int err = bt_check_enqueue(&enqueue);
    if (err != CL_SUCCESS)
        return err;
    if (!svm_ptr)
        return bt_fail(command_queue->context, CL_INVALID_VALUE, "there is nothing to unmap");
    return bt_enqueue_unmap(&enqueue, NULL, svm_ptr);
}

static cl_int check_migration(cl_context context, cl_uint count, const void **pointers,
                              const size_t *sizes)
{
    if (count == 0 || !pointers)
        return bt_fail(context, CL_INVALID_VALUE, "there is nothing to migrate");

    for (cl_uint i = 0; i < count; i++) {
        size_t available = bt_allocated_bytes_from(context, pointers[i]);
        if (!pointers[i] || (available && sizes && sizes[i] > available))
            return bt_fail(context, CL_INVALID_VALUE, "range %u is not within a shared allocation",
                           i);
    }
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueSVMMigrateMem(
    cl_command_queue command_queue, cl_uint num_svm_pointers, const void **svm_pointers,
    const size_t *sizes, cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_SVM_MIGRATE_MEM, false);
    cl_int err = bt_check_enqueue(&enqueue);
    if (err == CL_SUCCESS)
        err = check_migration(command_queue->context, num_svm_pointers, svm_pointers, sizes);
    if (err == CL_SUCCESS)
        err = bt_check_migration_flags(command_queue->context, flags);
    return err == CL_SUCCESS ? bt_enqueue_nothing(&enqueue) : err;
}
