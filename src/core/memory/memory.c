#include "core/memory/memory.h"

#include "core/memory/allocation.h"
#include "core/memory/copies.h"
#include "core/memory/texture.h"

#include <stdlib.h>

static void dispose(void *handle)
{
    cl_mem memory = handle;
    memory->object.kind = BT_DEAD;
    bt_free_textures(memory);
    if (memory->copies)
        bt_copies_free(memory->copies);
    bt_free_on(bt_host_device(), &memory->storage);
    bt_drop_allocation(memory->unified);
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
    memory->root = memory;
    return memory;
}

/* A device's copy waits for its first use, and so does the host's if it has no contents yet. Memory
 * that the application holds by pointer needs no copies. Returns false if memory ran out. */
static bool allocate(cl_mem memory, char **bytes_ret)
{
    cl_context context = memory->context;
    bool has_copies = context->memory_count > 1 &&
                      !(memory->host_ptr && bt_allocated_bytes_from(context, memory->host_ptr));
    memory->storage.address = memory->host_ptr;
    if (!memory->host_ptr && (!has_copies || memory->flags & CL_MEM_COPY_HOST_PTR) &&
        !bt_allocate_on(bt_host_device(), &memory->storage, memory->size, 1))
        return false;

    *bytes_ret = memory->storage.address;
    if (!has_copies)
        memory->address = memory->storage.address;
    else if ((memory->copies = bt_copies_new(context, memory->size, memory->storage)))
        memory->storage = (struct bt_storage){0};
    return memory->address || memory->copies;
}

cl_int bt_memory_new(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                     void *host_ptr, cl_mem *memory_ret, char **bytes_ret)
{
    cl_mem memory = new_object(context, type, flags, size);
    if (!memory)
        return CL_OUT_OF_HOST_MEMORY;

    memory->host_ptr = flags & CL_MEM_USE_HOST_PTR ? host_ptr : NULL;
    memory->unified = bt_find_unified(context, memory->host_ptr);
    if (!allocate(memory, bytes_ret)) {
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
    memory->root = parent->root;
    memory->root_offset = parent->root_offset + offset;
    memory->address = parent->address ? parent->address + offset : NULL;
    memory->host_ptr = parent->host_ptr ? (char *)parent->host_ptr + offset : NULL;
    return memory;
}

static bool ranges_overlap(uintptr_t a, size_t a_size, uintptr_t b, size_t b_size)
{
    return a < b + b_size && b < a + a_size;
}

bool bt_memory_overlaps(cl_mem a, cl_mem b)
{
    if (a->root == b->root)
        return ranges_overlap(a->root_offset, a->size, b->root_offset, b->size);

    /* The application may lend one object's bytes to another, by way of a mapping too. */
    uintptr_t a_start = (uintptr_t)(a->address ? a->address : a->host_ptr);
    uintptr_t b_start = (uintptr_t)(b->address ? b->address : b->host_ptr);
    if (a_start && b_start)
        return ranges_overlap(a_start, a->size, b_start, b->size);
    return a->host_ptr || b->host_ptr;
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
    struct bt_mapping *mappings = reallocarray(memory->mappings, capacity, sizeof *mappings);
    if (!mappings)
        return false;
    memory->mappings = mappings;
    memory->mapping_capacity = capacity;
    return true;
}

bool bt_memory_add_mapping(cl_mem memory, struct bt_mapping mapping)
{
    pthread_mutex_lock(&memory->lock);
    bool has_room = make_room_for_mapping(memory);
    if (has_room)
        memory->mappings[memory->mapping_count++] = mapping;
    pthread_mutex_unlock(&memory->lock);
    return has_room;
}

void bt_memory_confirm_mapping(cl_mem memory, struct bt_mapping mapping)
{
    pthread_mutex_lock(&memory->lock);
    for (cl_uint i = 0; i < memory->mapping_count; i++) {
        struct bt_mapping *other = &memory->mappings[i];
        if (other->pointer == mapping.pointer && other->size == mapping.size &&
            other->may_write == mapping.may_write && !other->is_confirmed) {
            other->is_confirmed = true;
            break;
        }
    }
    pthread_mutex_unlock(&memory->lock);
}

bool bt_memory_remove_mapping(cl_mem memory, void *pointer, struct bt_mapping *removed)
{
    bool found = false;
    pthread_mutex_lock(&memory->lock);
    for (cl_uint i = memory->mapping_count; i-- > 0 && !found;) {
        found = memory->mappings[i].pointer == pointer;
        if (found) {
            *removed = memory->mappings[i];
            memory->mappings[i] = memory->mappings[--memory->mapping_count];
        }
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
