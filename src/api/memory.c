/* What buffers and images share: counts, queries, destructors, unmapping and migration. */
#include "api/memory_checks.h"
#include "api/reply.h"
#include "core/memory/allocation.h"

CL_API_ENTRY cl_int CL_API_CALL clRetainMemObject(cl_mem memobj)
{
    if (!bt_is(memobj, BT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    bt_retain(memobj);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseMemObject(cl_mem memobj)
{
    if (!bt_is_releasable(memobj, BT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    bt_release_and_call_back(memobj);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clSetMemObjectDestructorCallback(
    cl_mem memobj, void(CL_CALLBACK *pfn_notify)(cl_mem, void *), void *user_data)
{
    if (!bt_is(memobj, BT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    if (!pfn_notify)
        return CL_INVALID_VALUE;
    return bt_destructors_add(&memobj->destructors, (bt_destructor_fn *)pfn_notify, user_data);
}

static cl_int memory_info(cl_mem memory, cl_mem_info name, const struct bt_reply *r)
{
    switch (name) {
    case CL_MEM_TYPE: return BT_REPLY(r, cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS: return BT_REPLY(r, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE: return BT_REPLY(r, size_t, memory->size);
    case CL_MEM_HOST_PTR: return BT_REPLY(r, void *, memory->host_ptr);
    case CL_MEM_MAP_COUNT: return BT_REPLY(r, cl_uint, bt_memory_mapping_count(memory));
    case CL_MEM_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, memory->object.references);
    case CL_MEM_CONTEXT: return BT_REPLY(r, cl_context, memory->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return BT_REPLY(r, cl_mem, memory->parent);
    case CL_MEM_OFFSET: return BT_REPLY(r, size_t, memory->offset);
    case CL_MEM_USES_SVM_POINTER:
        return BT_REPLY(r, cl_bool, bt_allocated_bytes_from(memory->context, memory->host_ptr) > 0);
    case CL_MEM_PROPERTIES:
        return memory->has_properties ? BT_REPLY(r, cl_mem_properties, 0)
                                      : bt_reply_bytes(r, NULL, 0);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name,
                                                   size_t param_value_size, void *param_value,
                                                   size_t *param_value_size_ret)
{
    if (!bt_is(memobj, BT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    return memory_info(memobj, param_name,
                       &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueUnmapMemObject(cl_command_queue command_queue,
                                                        cl_mem memobj, void *mapped_ptr,
                                                        cl_uint num_events_in_wait_list,
                                                        const cl_event *event_wait_list,
                                                        cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_UNMAP_MEM_OBJECT, false);
    cl_int err = bt_check_enqueue(&enqueue);
    if (err == CL_SUCCESS)
        err = bt_check_memory(&enqueue, memobj);
    if (err != CL_SUCCESS)
        return err;
    return bt_enqueue_unmap(&enqueue, memobj, mapped_ptr);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueMigrateMemObjects(
    cl_command_queue command_queue, cl_uint num_mem_objects, const cl_mem *mem_objects,
    cl_mem_migration_flags flags, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_MIGRATE_MEM_OBJECTS, false);
    cl_int err = bt_check_enqueue(&enqueue);
    if (err != CL_SUCCESS)
        return err;
    if (num_mem_objects == 0 || !mem_objects)
        return bt_fail(command_queue->context, CL_INVALID_VALUE, "there is nothing to migrate");

    err = bt_check_migration_flags(command_queue->context, flags);
    for (cl_uint i = 0; i < num_mem_objects && err == CL_SUCCESS; i++)
        err = bt_check_memory(&enqueue, mem_objects[i]);
    return err == CL_SUCCESS ? bt_enqueue_migration(&enqueue, mem_objects, num_mem_objects, flags)
                             : err;
}
