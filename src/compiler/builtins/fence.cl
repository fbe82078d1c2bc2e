/* Fences. A work-group runs on one thread, so up to its scope a fence only binds the compiler. */
#include "common.h"

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope)
{
    bool between_threads = (flags & ~CLK_LOCAL_MEM_FENCE) &&
                           (scope == memory_scope_device || scope == memory_scope_all_devices);
    if (order == memory_order_seq_cst && between_threads)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    else if (order != memory_order_relaxed)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags)
{
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

BUILTIN void write_mem_fence(cl_mem_fence_flags flags)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

BUILTIN cl_mem_fence_flags get_fence(const generic void *p)
{
    return __bt_is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(generic void *p)
{
    return get_fence((const generic void *)p);
}

/* Each work-item has made its share of every async copy by the time that it gets here. */
#define WAIT_GROUP_EVENTS(space)                                                                   \
    BUILTIN void wait_group_events(int count, space event_t *events)                               \
    {                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                       \
    }
WAIT_GROUP_EVENTS(private)
WAIT_GROUP_EVENTS(generic)
