#include "core/memory/allocation.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* One lock for all contexts, so that fork() can take it: our own threads free allocations too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_trees(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_trees(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void lock_around_fork(void)
{
    pthread_atfork(lock_trees, unlock_trees, unlock_trees);
}

static bool is_of_unified_memory(const struct bt_allocation *allocation)
{
    return allocation->request.type != CL_MEM_TYPE_UNKNOWN_INTEL;
}

/* ---- Finding ---- */

/* Ranges that overlap are equal, so a range of one byte finds the allocation around it. */
static int compare(const void *left, const void *right)
{
    const struct bt_allocation *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->storage.address, b_start = (uintptr_t)b->storage.address;
    if (a_start < b_start)
        return b_start - a_start < a->request.size ? 0 : -1;
    return a_start - b_start < b->request.size ? 0 : 1;
}

/* The caller holds the lock. */
static struct bt_allocation *find(cl_context context, const void *pointer)
{
    struct bt_allocation byte = {.storage.address = (char *)pointer, .request.size = 1};
    struct bt_allocation **found = tfind(&byte, &context->allocations, compare);
    return found ? *found : NULL;
}

size_t bt_allocated_bytes_from(cl_context context, const void *pointer)
{
    lock_trees();
    const struct bt_allocation *allocation = find(context, pointer);
    size_t bytes = allocation ? bt_bytes_after(allocation, pointer) : 0;
    unlock_trees();
    return bytes;
}

bool bt_find_allocation(cl_context context, uintptr_t address, struct bt_found_object *found)
{
    lock_trees();
    const struct bt_allocation *allocation = find(context, (const void *)address);
    if (allocation) {
        size_t size = allocation->request.size;
        *found = (struct bt_found_object){(uintptr_t)allocation->storage.address, size,
                                          allocation->request.is_read_only ? 0 : size,
                                          BT_OBJECT_ALLOCATION};
    }
    unlock_trees();
    return allocation;
}

struct bt_allocation *bt_search_unified(cl_context context, const void *pointer)
{
    lock_trees();
    struct bt_allocation *allocation = find(context, pointer);
    if (allocation && !is_of_unified_memory(allocation))
        allocation = NULL;
    if (allocation)
        bt_retain_internal(allocation);
    unlock_trees();
    return allocation;
}

/* ---- Allocating and freeing ---- */

static void destroy(struct bt_object *object)
{
    struct bt_allocation *allocation = (struct bt_allocation *)object;
    bt_free_on(allocation->home ? allocation->home : bt_host_device(), &allocation->storage);
    bt_release_internal(allocation->context);
    free(allocation);
}

bool bt_is_allocation(const struct bt_object *object)
{
    return object->destroy == destroy;
}

static bool needs_pinning(const struct bt_allocation *allocation)
{
    return !allocation->storage.owner && allocation->request.type != CL_MEM_TYPE_DEVICE_INTEL;
}

/* A program with the CPU in its context may never use the other devices. Unless it names one, it
 * gets the host's plain memory, in whole pages if a device may have to pin that. */
static cl_int place(struct bt_allocation *allocation)
{
    const struct bt_allocation_request *request = &allocation->request;
    struct bt_storage *storage = &allocation->storage;
    cl_context context = allocation->context;
    cl_uint sharers = 0;
    for (cl_uint i = 0; i < context->device_count; i++)
        sharers += context->devices[i]->device.kind->allocate_shared != NULL;

    cl_device_id device = request->device;
    if (!device)
        device = sharers == context->device_count ? context->devices[0] : bt_host_device();
    const struct bt_device_kind *kind = device->device.kind;
    if (request->type == CL_MEM_TYPE_DEVICE_INTEL && kind->has_own_memory) {
        allocation->home = device->root;
        bool has_room = bt_allocate_on(device, storage, request->size, request->alignment);
        return has_room ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    }
    if (request->type != CL_MEM_TYPE_HOST_INTEL && kind->allocate_shared) {
        allocation->is_managed =
            kind->allocate_shared(&device->device, storage, request->size, request->alignment);
        return allocation->is_managed ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    }

    size_t alignment = BT_MAX(request->alignment, sharers ? BT_PAGE_SIZE : 1);
    if (!bt_allocate_on(bt_host_device(), storage, request->size, alignment))
        return CL_OUT_OF_HOST_MEMORY;
    bool is_reachable =
        !kind->pin || kind->pin(&device->device, storage, &bt_host_device()->device);
    return is_reachable ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

static cl_int record(struct bt_allocation *allocation)
{
    cl_context context = allocation->context;
    lock_trees();
    bool is_recorded = tsearch(allocation, &context->allocations, compare);
    if (is_recorded && is_of_unified_memory(allocation))
        context->unified_count++;
    if (needs_pinning(allocation))
        context->has_unpinned = true;
    unlock_trees();
    return is_recorded ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_allocate(cl_context context, const struct bt_allocation_request *request, void **pointer)
{
    struct bt_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return CL_OUT_OF_HOST_MEMORY;
    *allocation = (struct bt_allocation){.context = context, .request = *request};
    bt_object_init(allocation, BT_DEAD, destroy);
    bt_retain_internal(context);

    cl_int err = place(allocation);
    if (err == CL_SUCCESS && (err = record(allocation)) == CL_SUCCESS) {
        *pointer = allocation->storage.address;
        return CL_SUCCESS;
    }
    bt_release_internal(allocation);
    return bt_fail(context, err, "cannot allocate %zu bytes", request->size);
}

bool bt_free(cl_context context, const void *pointer, bool is_unified)
{
    lock_trees();
    struct bt_allocation *allocation = find(context, pointer);
    bool frees = allocation && allocation->storage.address == pointer &&
                 is_of_unified_memory(allocation) == is_unified;
    if (frees) {
        tdelete(allocation, &context->allocations, compare);
        context->unified_count -= is_unified;
    }
    unlock_trees();

    if (frees)
        bt_release_internal(allocation);
    return frees;
}

/* ---- Pinning ---- */

struct pinning {
    const struct bt_device *device;
    bool has_failed;
};

static void pin(const void *node, VISIT visit, void *state)
{
    struct bt_allocation *allocation = *(struct bt_allocation *const *)node;
    struct pinning *pinning = state;
    if ((visit == preorder || visit == leaf) && needs_pinning(allocation))
        pinning->has_failed |= !pinning->device->kind->pin(pinning->device, &allocation->storage,
                                                           &bt_host_device()->device);
}

cl_int bt_pin_allocations(cl_context context, cl_device_id device)
{
    struct pinning pinning = {.device = &device->device};
    if (!context->has_unpinned || !device->device.kind->pin)
        return CL_SUCCESS;

    lock_trees();
    twalk_r(context->allocations, pin, &pinning);
    context->has_unpinned = pinning.has_failed;
    unlock_trees();
    return pinning.has_failed ? bt_fail(context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                                        "%s cannot reach the context's shared memory",
                                        device->device.description->name)
                              : CL_SUCCESS;
}
