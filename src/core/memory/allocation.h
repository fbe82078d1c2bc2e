/* Memory that the application holds by pointer: shared virtual memory (SVM), and the three kinds of
 * unified shared memory. It has one address for all, and the runtime keeps no copies of it. So the
 * only bookkeeping is a record of each allocation. */
#pragma once

#include "abi/check.h"
#include "core/context.h"
#include "util/atomic.h"

struct bt_allocation_request {
    cl_unified_shared_memory_type_intel type; /* CL_MEM_TYPE_UNKNOWN_INTEL for SVM */
    cl_device_id device;                      /* of the context; optional */
    cl_mem_alloc_flags_intel flags;
    size_t size, alignment;
    bool is_read_only; /* to kernels */
};

/* The commands and memory objects that use a unified allocation retain it, and so its bytes. */
struct bt_allocation {
    struct bt_object object;

    /* Immutable, but for the storage's owner, which pinning sets under the lock in allocation.c. */
    cl_context context; /* retained */
    struct bt_allocation_request request;
    struct bt_storage storage;
    cl_device_id home; /* the root device in whose own memory it lies, out of all others' reach */
    bool is_managed;   /* a device's driver moves it to whoever touches it */
};

/* Sets `*pointer` only on success. */
cl_int bt_allocate(cl_context context, const struct bt_allocation_request *request, void **pointer);

/* Returns false, and does nothing, unless `pointer` starts a live allocation of that kind. */
bool bt_free(cl_context context, const void *pointer, bool is_unified);

/* The bytes from `pointer` to the end of the allocation that it points into; 0 if there is none. */
size_t bt_allocated_bytes_from(cl_context context, const void *pointer);

/* Returns whether an address is in an allocation, which it then describes. */
bool bt_find_allocation(cl_context context, uintptr_t address, struct bt_found_object *found);

/* The unified allocation that `pointer` points into, retained; or NULL. */
struct bt_allocation *bt_search_unified(cl_context context, const void *pointer);

/* The same, at no cost to a context that has none. */
static inline struct bt_allocation *bt_find_unified(cl_context context, const void *pointer)
{
    return BT_LOAD_RELAXED(&context->unified_count) ? bt_search_unified(context, pointer) : NULL;
}

bool bt_is_allocation(const struct bt_object *object);

static inline void bt_drop_allocation(struct bt_allocation *allocation) /* or NULL */
{
    if (allocation)
        bt_release_internal(allocation);
}

static inline size_t bt_bytes_after(const struct bt_allocation *allocation, const void *pointer)
{
    return allocation->storage.address + allocation->request.size - (const char *)pointer;
}

/* Before a launch, which may reach any of the context's allocations. */
cl_int bt_pin_allocations(cl_context context, cl_device_id device);
