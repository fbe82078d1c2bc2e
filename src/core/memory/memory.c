#include "core/memory/memory.h"

#include <stdlib.h>

static void dispose(void *handle)
{
    cl_mem memory = handle;
    memory->object.kind = BT_DEAD;
    if (memory->storage.block)
        bt_context_home(memory->context)->ops->free(&memory->storage);
    if (memory->parent)
        bt_release_internal(memory->parent);
    bt_release_internal(memory->context);
    pthread_mutex_destroy(&memory->lock);
    free(memory->mappings);
    bt_memory_unwatch(memory);
}

static void destroy(struct bt_object *object)
{
    bt_destructors_run(&((cl_mem)object)->destructors, object, dispose);
}

static cl_mem new_object(cl_context context, cl_mem_object_type type, cl_mem_flags flags,
                         size_t size)
{
    cl_mem memory = calloc(1, sizeof *memory);
    if (!memory)
        return NULL;

    bt_object_init(memory, BT_MEMORY, destroy);
    atomic_init(&memory->watchers, 1);
    pthread_mutex_init(&memory->lock, NULL);
    bt_retain_internal(context);
    memory->context = context;
    memory->type = type;
    memory->flags = flags;
    memory->size = size;
    return memory;
}

cl_int bt_memory_new(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                     void *host_ptr, cl_mem *memory_ret)
{
    cl_mem memory = new_object(context, type, flags, size);
    if (!memory)
        return CL_OUT_OF_HOST_MEMORY;

    if (flags & CL_MEM_USE_HOST_PTR) {
        memory->address = memory->host_ptr = host_ptr;
    } else if (bt_context_home(context)->ops->allocate(&memory->storage, size, 1)) {
        memory->address = memory->storage.address;
    } else {
        bt_release(memory);
        return bt_fail(context, CL_OUT_OF_HOST_MEMORY, "cannot allocate %zu bytes", size);
    }
    *memory_ret = memory;
    return CL_SUCCESS;
}

cl_mem bt_memory_new_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset,
                          size_t size)
{
    cl_mem memory = new_object(parent->context, type, flags, size);
    if (!memory)
        return NULL;

    bt_retain_internal(parent);
    memory->parent = parent;
    memory->offset = offset;
    memory->address = parent->address + offset;
    memory->host_ptr = parent->host_ptr ? (char *)parent->host_ptr + offset : NULL;
    return memory;
}

void bt_memory_watch(cl_mem memory)
{
    atomic_fetch_add_explicit(&memory->watchers, 1, memory_order_relaxed);
}

void bt_memory_unwatch(cl_mem memory)
{
    if (atomic_fetch_sub_explicit(&memory->watchers, 1, memory_order_acq_rel) == 1)
        free(memory);
}

static bool make_room_for_mapping(cl_mem memory)
{
    if (memory->mapping_count < memory->mapping_capacity)
        return true;

    cl_uint capacity = BT_MAX(4, 2 * memory->mapping_capacity);
    void **mappings = reallocarray(memory->mappings, capacity, sizeof *mappings);
    if (!mappings)
        return false;
    memory->mappings = mappings;
    memory->mapping_capacity = capacity;
    return true;
}

bool bt_memory_add_mapping(cl_mem memory, void *pointer)
{
    pthread_mutex_lock(&memory->lock);
    bool has_room = make_room_for_mapping(memory);
    if (has_room)
        memory->mappings[memory->mapping_count++] = pointer;
    pthread_mutex_unlock(&memory->lock);
    return has_room;
}

bool bt_memory_remove_mapping(cl_mem memory, void *pointer)
{
    bool found = false;
    pthread_mutex_lock(&memory->lock);
    for (cl_uint i = memory->mapping_count; i-- > 0 && !found;) {
        found = memory->mappings[i] == pointer;
        if (found)
            memory->mappings[i] = memory->mappings[--memory->mapping_count];
    }
    pthread_mutex_unlock(&memory->lock);
    return found;
}

cl_uint bt_memory_mapping_count(cl_mem memory)
{
    pthread_mutex_lock(&memory->lock);
    cl_uint count = memory->mapping_count;
    pthread_mutex_unlock(&memory->lock);
    return count;
}
