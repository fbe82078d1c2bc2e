/* Fences. On a CPU a work-group is one thread, so up to its scope a fence only binds the compiler.
 * On a GPU, a signal fence stands for one of that scope. */
#include "common.h"

#define FENCE(is_within_group, order)                                                              \
    ((is_within_group) && __bt_is_gpu() ? __atomic_signal_fence(order)                             \
                                        : __atomic_thread_fence(order))
#define IS_LOCAL(flags) (!((flags) & ~CLK_LOCAL_MEM_FENCE))

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope)
{
    bool between_threads =
        !IS_LOCAL(flags) && (scope == memory_scope_device || scope == memory_scope_all_devices);
    if (order == memory_order_seq_cst && between_threads)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    else if (order != memory_order_relaxed)
        FENCE(!between_threads, __ATOMIC_ACQ_REL);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags)
{
    FENCE(IS_LOCAL(flags), __ATOMIC_ACQ_REL);
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags)
{
    FENCE(IS_LOCAL(flags), __ATOMIC_ACQUIRE);
}

BUILTIN void write_mem_fence(cl_mem_fence_flags flags)
{
    FENCE(IS_LOCAL(flags), __ATOMIC_RELEASE);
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
