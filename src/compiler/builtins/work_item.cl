/* Work-item functions, barriers, and the tests of a generic pointer's address space. */
#include "common.h"

#define BY_DIMENSION(name, which, beyond)                                                          \
    BUILTIN size_t name(uint dimension)                                                            \
    {                                                                                              \
        return __bt_item(which, dimension, beyond);                                                \
    }

BY_DIMENSION(get_local_id, BT_ITEM_LOCAL_ID, 0)
BY_DIMENSION(get_global_id, BT_ITEM_GLOBAL_ID, 0)
BY_DIMENSION(get_group_id, BT_ITEM_GROUP_ID, 0)
BY_DIMENSION(get_local_size, BT_ITEM_LOCAL_SIZE, 1)
BY_DIMENSION(get_enqueued_local_size, BT_ITEM_ENQUEUED_SIZE, 1)
BY_DIMENSION(get_global_size, BT_ITEM_GLOBAL_SIZE, 1)
BY_DIMENSION(get_global_offset, BT_ITEM_GLOBAL_OFFSET, 0)
BY_DIMENSION(get_num_groups, BT_ITEM_GROUP_COUNT, 1)

static size_t item(enum bt_item which)
{
    return __bt_item(which, 0, 0);
}

BUILTIN uint get_work_dim(void)
{
    return item(BT_ITEM_WORK_DIM);
}

BUILTIN size_t get_local_linear_id(void)
{
    return item(BT_ITEM_LINEAR_ID);
}

static size_t past_offset(uint dimension)
{
    return get_global_id(dimension) - get_global_offset(dimension);
}

BUILTIN size_t get_global_linear_id(void)
{
    size_t row = past_offset(2) * get_global_size(1) + past_offset(1);
    return row * get_global_size(0) + past_offset(0);
}

/* The barrier itself orders all memory within the group. A CPU's stores also reach other threads in
 * order. */
BUILTIN void barrier(cl_mem_fence_flags flags)
{
    __bt_barrier();
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags)
{
    __bt_barrier();
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    bool needs_fences =
        __bt_is_gpu() && (scope == memory_scope_device || scope == memory_scope_all_devices);
    if (needs_fences)
        mem_fence(flags);
    __bt_barrier();
    if (needs_fences)
        mem_fence(flags);
}

static bool is_between(const generic void *pointer, size_t start, size_t end)
{
    return (size_t)pointer - start < end - start;
}

bool __bt_is_local(const generic void *pointer)
{
    return is_between(pointer, item(BT_ITEM_LOCAL_START), item(BT_ITEM_PRIVATE_START));
}

bool __bt_is_private(const generic void *pointer)
{
    return is_between(pointer, item(BT_ITEM_PRIVATE_START), item(BT_ITEM_PRIVATE_END)) ||
           is_between(pointer, item(BT_ITEM_STACK_START), item(BT_ITEM_STACK_END));
}

/* Clang turns to_local and its kin into calls of these. */
local void *__to_local(generic void *pointer)
{
    return __bt_is_local(pointer) ? (local void *)pointer : 0;
}

private
void *__to_private(generic void *pointer)
{
    return __bt_is_private(pointer) ? (private void *)pointer : 0;
}

global void *__to_global(generic void *pointer)
{
    return __bt_is_local(pointer) || __bt_is_private(pointer) ? 0 : (global void *)pointer;
}
