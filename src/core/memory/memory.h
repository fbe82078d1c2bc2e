/* Memory objects: buffers, sub-buffers and images. */
#pragma once

#include "abi/image.h"
#include "core/context.h"

#include <pthread.h>

struct bt_allocation;
struct bt_copies;

/* A pointer that has been handed out and not yet unmapped. */
struct bt_mapping {
    void *pointer;
    size_t offset, size;
    bool may_write;
    bool
        is_confirmed; /* its command has completed; kept only for writes to an object with copies */
};

struct _cl_mem {
    struct bt_object object;

    /* Immutable. */
    cl_context context; /* retained */
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size;
    void *host_ptr;
    cl_mem parent; /* retained: whose bytes this is a view of, or NULL */
    size_t offset; /* of a sub-buffer in its parent */
    cl_mem root;   /* the furthest ancestor, or itself */
    size_t root_offset;
    bool has_properties;

    /* Where all devices work on the same bytes, this is their address. With CL_MEM_USE_HOST_PTR, it
     * is only as aligned as `host_ptr`. Otherwise it is NULL, and the root has copies. */
    char *address;
    struct bt_storage storage; /* of `address`, unless that is the parent's or the application's */
    struct bt_allocation *unified; /* of a root: the one that `host_ptr` is in, retained; or NULL */
    struct bt_copies *copies;
    struct bt_image_view image; /* for images only; it points to `address` */
    bool is_texture;            /* see texture.h */

    struct bt_destructors destructors;
    atomic_uint watchers; /* all internal references together are one; the last frees this struct */

    pthread_mutex_t lock;        /* guards everything below */
    uint64_t *textures;          /* NULL, or for each memory: 0 until it is made */
    struct bt_mapping *mappings; /* their pointers may repeat */
    cl_uint mapping_count, mapping_capacity;
};

static inline bool bt_is_buffer(cl_mem memory)
{
    return bt_is(memory, BT_MEMORY) && memory->type == CL_MEM_OBJECT_BUFFER;
}

static inline bool bt_is_image(cl_mem memory)
{
    return bt_is(memory, BT_MEMORY) && memory->type != CL_MEM_OBJECT_BUFFER;
}

/* An object with bytes of its own: the application's with CL_MEM_USE_HOST_PTR, and otherwise new
 * and uninitialised. With CL_MEM_COPY_HOST_PTR, the caller fills `*bytes_ret`. */
cl_int bt_memory_new(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                     void *host_ptr, cl_mem *memory_ret, char **bytes_ret);

/* An object that shares some of the bytes of `parent`. Returns NULL if memory ran out. */
cl_mem bt_memory_new_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset,
                          size_t size);

/* Whether the two may share a byte, on any device. */
bool bt_memory_overlaps(cl_mem a, cl_mem b);

/* A weak reference, as a kernel has to its argument. It keeps neither the bytes nor the context,
 * and does not delay destructor callbacks: it only keeps bt_memory_is_released() safe to call. */
void bt_memory_watch(cl_mem memory);
void bt_memory_unwatch(cl_mem memory);

/* Commands in flight may still retain a released object. Refusing it even so makes the outcome
 * independent of timing. */
static inline bool bt_memory_is_released(cl_mem memory)
{
    return atomic_load_explicit(&memory->object.references, memory_order_relaxed) == 0;
}

/* Returns false if memory ran out. */
bool bt_memory_add_mapping(cl_mem memory, struct bt_mapping mapping);

/* Confirms one mapping that equals this one, if any is left. */
void bt_memory_confirm_mapping(cl_mem memory, struct bt_mapping mapping);

/* Returns false if `pointer` is not mapped. */
bool bt_memory_remove_mapping(cl_mem memory, void *pointer, struct bt_mapping *removed);
cl_uint bt_memory_mapping_count(cl_mem memory);
