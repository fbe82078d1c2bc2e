/* cl_intel_unified_shared_memory. Its transfers are those of svm.c, and kernel.c takes its
 * pointers.
 */
#include "api/device_info.h"
#include "api/memory_checks.h"
#include "core/memory/unified.h"

cl_int bt_unified_memory_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    const struct bt_device_description *about = device->device.description;
    cl_bitfield shared = about->unified_memory;
    cl_bitfield private =
        CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;

    switch (name) {
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
        return BT_REPLY(r, cl_bitfield, shared);
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
        return BT_REPLY(r, cl_bitfield, device->device.kind->has_own_memory ? private : shared);
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        return BT_REPLY(r, cl_bitfield, about->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ? shared : 0);
    default: return BT_UNANSWERED;
    }
}

/* ---- Allocating ---- */

static cl_int read_properties(cl_context context, const cl_mem_properties_intel *properties,
                              struct bt_allocation_request *request)
{
    const cl_mem_alloc_flags_intel placements =
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    if (properties && properties[0] == CL_MEM_ALLOC_FLAGS_INTEL) {
        request->flags = properties[1];
        properties += 2;
    }
    if (properties && properties[0])
        return bt_fail(context, CL_INVALID_PROPERTY,
                       "allocation property 0x%lx is unknown or repeated", properties[0]);

    cl_mem_alloc_flags_intel allowed = CL_MEM_ALLOC_WRITE_COMBINED_INTEL |
                                       (request->type == CL_MEM_TYPE_SHARED_INTEL ? placements : 0);
    if (request->flags & ~allowed || (request->flags & placements) == placements)
        return bt_fail(context, CL_INVALID_PROPERTY,
                       "flags 0x%lx do not suit this kind of allocation", request->flags);
    return CL_SUCCESS;
}

/* Without a device, the allocation is for all. */
static cl_ulong size_limit(cl_context context, cl_device_id device)
{
    cl_ulong limit = CL_ULONG_MAX;
    for (cl_uint i = 0; i < context->device_count; i++)
        if (!device || context->devices[i] == device)
            limit = BT_MIN(limit, bt_limits_of(context->devices[i])->max_allocation);
    return limit;
}

static cl_int check_request(cl_context context, const cl_mem_properties_intel *properties,
                            struct bt_allocation_request *request)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if ((request->device || request->type == CL_MEM_TYPE_DEVICE_INTEL) &&
        !bt_context_has_device(context, request->device))
        return bt_fail(context, CL_INVALID_DEVICE, "the device is not one of the context's");

    cl_int err = bt_check_alignment(context, request->alignment);
    if (err != CL_SUCCESS || (err = read_properties(context, properties, request)) != CL_SUCCESS)
        return err;
    cl_ulong limit = size_limit(context, request->device);
    if (request->size == 0 || request->size > limit)
        return bt_fail(context, CL_INVALID_BUFFER_SIZE,
                       "an allocation has from 1 to %lu bytes, not %zu", limit, request->size);
    return CL_SUCCESS;
}

static void *allocate(cl_unified_shared_memory_type_intel type, cl_context context,
                      cl_device_id device, const cl_mem_properties_intel *properties, size_t size,
                      cl_uint alignment, cl_int *errcode_ret)
{
    struct bt_allocation_request request = {type, device, .size = size,
                                            .alignment = BT_MAX(alignment, 1)};
    void *pointer = NULL;
    cl_int err = check_request(context, properties, &request);
    if (err == CL_SUCCESS)
        err = bt_allocate(context, &request, &pointer);
    return bt_made(pointer, err, errcode_ret);
}

CL_API_ENTRY void *CL_API_CALL clHostMemAllocINTEL(cl_context context,
                                                   const cl_mem_properties_intel *properties,
                                                   size_t size, cl_uint alignment,
                                                   cl_int *errcode_ret)
{
    return allocate(CL_MEM_TYPE_HOST_INTEL, context, NULL, properties, size, alignment,
                    errcode_ret);
}

CL_API_ENTRY void *CL_API_CALL clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                                                     const cl_mem_properties_intel *properties,
                                                     size_t size, cl_uint alignment,
                                                     cl_int *errcode_ret)
{
    return allocate(CL_MEM_TYPE_DEVICE_INTEL, context, device, properties, size, alignment,
                    errcode_ret);
}

CL_API_ENTRY void *CL_API_CALL clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                                                     const cl_mem_properties_intel *properties,
                                                     size_t size, cl_uint alignment,
                                                     cl_int *errcode_ret)
{
    return allocate(CL_MEM_TYPE_SHARED_INTEL, context, device, properties, size, alignment,
                    errcode_ret);
}

/* ---- Freeing ---- */

CL_API_ENTRY cl_int CL_API_CALL clMemFreeINTEL(cl_context context, void *ptr)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (ptr && !bt_free(context, ptr, true))
        return bt_fail(context, CL_INVALID_VALUE,
                       "%p is not a live unified allocation of this context", ptr);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clMemBlockingFreeINTEL(cl_context context, void *ptr)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;

    struct bt_allocation *allocation = bt_find_unified(context, ptr);
    bool is_start = allocation && allocation->storage.address == ptr;
    cl_int err = is_start ? bt_wait_for_users(allocation) : CL_SUCCESS;
    bt_drop_allocation(allocation);
    return err == CL_SUCCESS ? clMemFreeINTEL(context, ptr) : err;
}

/* ---- Queries ---- */

static cl_int allocation_info(const struct bt_allocation *allocation, cl_mem_info_intel name,
                              const struct bt_reply *r)
{
    const struct bt_allocation_request *request = &allocation->request;
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return BT_REPLY(r, cl_unified_shared_memory_type_intel, request->type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return BT_REPLY(r, void *, allocation->storage.address);
    case CL_MEM_ALLOC_SIZE_INTEL: return BT_REPLY(r, size_t, request->size);
    case CL_MEM_ALLOC_DEVICE_INTEL: return BT_REPLY(r, cl_device_id, request->device);
    case CL_MEM_ALLOC_FLAGS_INTEL: return BT_REPLY(r, cl_mem_alloc_flags_intel, request->flags);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetMemAllocInfoINTEL(cl_context context, const void *ptr,
                                                       cl_mem_info_intel param_name,
                                                       size_t param_value_size, void *param_value,
                                                       size_t *param_value_size_ret)
{
    static const struct bt_allocation unknown = {.request.type = CL_MEM_TYPE_UNKNOWN_INTEL};
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;

    struct bt_reply reply = {param_value_size, param_value, param_value_size_ret};
    struct bt_allocation *allocation = bt_find_unified(context, ptr);
    cl_int err = allocation_info(allocation ? allocation : &unknown, param_name, &reply);
    bt_drop_allocation(allocation);
    return err;
}

/* ---- Commands ---- */

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMemcpyINTEL(
    cl_command_queue command_queue, cl_bool blocking, void *dst_ptr, const void *src_ptr,
    size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_MEMCPY_INTEL, blocking);
    return bt_copy_pointers(&enqueue, dst_ptr, src_ptr, size);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMemFillINTEL(cl_command_queue command_queue, void *dst_ptr,
                                                      const void *pattern, size_t pattern_size,
                                                      size_t size, cl_uint num_events_in_wait_list,
                                                      const cl_event *event_wait_list,
                                                      cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_MEMFILL_INTEL, false);
    return bt_fill_pointer(&enqueue, dst_ptr, pattern, pattern_size, size);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMemsetINTEL(cl_command_queue command_queue, void *dst_ptr,
                                                     cl_int value, size_t size,
                                                     cl_uint num_events_in_wait_list,
                                                     const cl_event *event_wait_list,
                                                     cl_event *event)
{
    return clEnqueueMemFillINTEL(command_queue, dst_ptr, &(cl_uchar){(cl_uchar)value}, 1, size,
                                 num_events_in_wait_list, event_wait_list, event);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMigrateMemINTEL(
    cl_command_queue command_queue, const void *ptr, size_t size, cl_mem_migration_flags flags,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_MIGRATEMEM_INTEL, false);
    cl_int err = bt_check_enqueue(&enqueue);
    if (err == CL_SUCCESS)
        err = bt_check_migration_flags(command_queue->context, flags);
    if (err != CL_SUCCESS)
        return err;
    return bt_enqueue_prefetch(&enqueue, ptr, size, flags & CL_MIGRATE_MEM_OBJECT_HOST);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMemAdviseINTEL(
    cl_command_queue command_queue, BT_UNUSED const void *ptr, BT_UNUSED size_t size,
    cl_mem_advice_intel advice, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_MEMADVISE_INTEL, false);
    cl_int err = bt_check_enqueue(&enqueue);
    if (err != CL_SUCCESS)
        return err;
    if (advice != 0)
        return bt_fail(command_queue->context, CL_INVALID_VALUE,
                       "the extension defines no advice but 0, and so not 0x%x", advice);
    return bt_enqueue_nothing(&enqueue);
}
