/* Creating buffers and sub-buffers. */
#include "abi/kernel.h"
#include "api/memory_checks.h"
#include "api/reply.h"
#include "core/memory/allocation.h"

#include <string.h>

static cl_int check_size(cl_context context, size_t size, const void *host_ptr)
{
    cl_ulong limit = context->max_allocation;
    if (size == 0 || size > limit)
        return bt_fail(context, CL_INVALID_BUFFER_SIZE, "a buffer has from 1 to %lu bytes, not %zu",
                       limit, size);

    size_t shared = host_ptr ? bt_allocated_bytes_from(context, host_ptr) : 0;
    if (shared && size > shared)
        return bt_fail(context, CL_INVALID_BUFFER_SIZE,
                       "the shared allocation has only %zu of the buffer's %zu bytes", shared,
                       size);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context context,
                                                             const cl_mem_properties *properties,
                                                             cl_mem_flags flags, size_t size,
                                                             void *host_ptr, cl_int *errcode_ret)
{
    cl_mem buffer = NULL;
    char *bytes = NULL;
    cl_int err = bt_check_creation(context, properties, flags, host_ptr);
    if (err == CL_SUCCESS)
        err = check_size(context, size, host_ptr);
    if (err == CL_SUCCESS)
        err = bt_memory_new(context, CL_MEM_OBJECT_BUFFER, flags, size, host_ptr, &buffer, &bytes);
    if (err == CL_SUCCESS) {
        buffer->has_properties = properties != NULL;
        if (flags & CL_MEM_COPY_HOST_PTR)
            memcpy(bytes, host_ptr, size);
    }
    return bt_made(buffer, err, errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size,
                                               void *host_ptr, cl_int *errcode_ret)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

static cl_int check_region(cl_mem buffer, cl_buffer_create_type type,
                           const cl_buffer_region *region)
{
    cl_context context = buffer->context;
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return bt_fail(context, CL_INVALID_VALUE, "a sub-buffer needs a region");
    if (region->size == 0)
        return bt_fail(context, CL_INVALID_BUFFER_SIZE, "a sub-buffer cannot be empty");
    if (region->origin > buffer->size || region->size > buffer->size - region->origin)
        return bt_fail(context, CL_INVALID_VALUE,
                       "a sub-buffer of %zu bytes at offset %zu does not fit a buffer of %zu",
                       region->size, region->origin, buffer->size);
    if (region->origin % BT_MAX_ALIGNMENT)
        return bt_fail(context, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                       "a sub-buffer starts at a multiple of %d, not at %zu", BT_MAX_ALIGNMENT,
                       region->origin);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                                                  cl_buffer_create_type buffer_create_type,
                                                  const void *buffer_create_info,
                                                  cl_int *errcode_ret)
{
    if (!bt_is_buffer(buffer) || buffer->parent)
        return bt_made(NULL, CL_INVALID_MEM_OBJECT, errcode_ret);

    const cl_buffer_region *region = buffer_create_info;
    cl_int err = bt_inherit_flags(buffer, &flags);
    if (err == CL_SUCCESS)
        err = check_region(buffer, buffer_create_type, region);
    if (err != CL_SUCCESS)
        return bt_made(NULL, err, errcode_ret);

    cl_mem part =
        bt_memory_new_view(buffer, CL_MEM_OBJECT_BUFFER, flags, region->origin, region->size);
    return bt_made(part, part ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
}
