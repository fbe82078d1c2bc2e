#include "core/memory/svm.h"

#include "core/queue/queue.h"
#include "devices/transfer.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct allocation {
    struct bt_storage storage;
    size_t size;
};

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

/* Ranges that overlap are equal, so a range of one byte finds the allocation around it. */
static int compare(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->storage.address, b_start = (uintptr_t)b->storage.address;
    if (a_start < b_start)
        return b_start - a_start < a->size ? 0 : -1;
    return a_start - b_start < b->size ? 0 : 1;
}

/* The caller holds the lock. */
static struct allocation *find(cl_context context, const void *pointer)
{
    struct allocation byte = {.storage.address = (char *)pointer, .size = 1};
    struct allocation **found = tfind(&byte, &context->svm, compare);
    return found ? *found : NULL;
}

static void discard(struct allocation *allocation)
{
    bt_free_on(bt_host_device(), &allocation->storage);
    free(allocation);
}

/* A program with the CPU in its context may never use the other devices, and then gets the host's
 * plain memory. That is in whole pages if a device may have to pin it. */
static bool allocate(cl_context context, struct bt_storage *storage, size_t size, size_t alignment)
{
    cl_uint sharers = 0;
    for (cl_uint i = 0; i < context->device_count; i++)
        sharers += context->devices[i]->device.kind->allocate_shared != NULL;

    const struct bt_device *first = &context->devices[0]->device;
    if (sharers == context->device_count)
        return first->kind->allocate_shared(first, storage, size, alignment);
    return bt_allocate_on(bt_host_device(), storage, size,
                          sharers ? BT_MAX(alignment, BT_PAGE_SIZE) : alignment);
}

void *bt_svm_allocate(cl_context context, size_t size, size_t alignment)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation || !allocate(context, &allocation->storage, size, alignment)) {
        free(allocation);
        return NULL;
    }
    allocation->size = size;

    lock_trees();
    bool recorded = tsearch(allocation, &context->svm, compare);
    if (!allocation->storage.owner)
        context->has_unpinned_svm = true;
    unlock_trees();
    if (!recorded) {
        discard(allocation);
        return NULL;
    }
    bt_retain_internal(context);
    return allocation->storage.address;
}

void bt_svm_free(cl_context context, void *pointer)
{
    if (!pointer)
        return;

    lock_trees();
    struct allocation *allocation = find(context, pointer);
    bool is_start = allocation && allocation->storage.address == pointer;
    if (is_start)
        tdelete(allocation, &context->svm, compare);
    unlock_trees();

    if (is_start) {
        discard(allocation);
        bt_release_internal(context);
    } else {
        bt_fail(context, CL_INVALID_VALUE, "%p is not a live shared allocation of this context",
                pointer);
    }
}

size_t bt_svm_bytes_from(cl_context context, const void *pointer)
{
    lock_trees();
    const struct allocation *allocation = find(context, pointer);
    size_t bytes =
        allocation ? allocation->storage.address + allocation->size - (char *)pointer : 0;
    unlock_trees();
    return bytes;
}

struct pinning {
    const struct bt_device *device;
    bool has_failed;
};

static void pin(const void *node, VISIT visit, void *state)
{
    struct bt_storage *storage = &(*(struct allocation *const *)node)->storage;
    struct pinning *pinning = state;
    if ((visit == preorder || visit == leaf) && !storage->owner)
        pinning->has_failed |=
            !pinning->device->kind->pin(pinning->device, storage, &bt_host_device()->device);
}

cl_int bt_svm_prepare(cl_context context, cl_device_id device)
{
    struct pinning pinning = {.device = &device->device};
    if (!context->has_unpinned_svm || !device->device.kind->pin)
        return CL_SUCCESS;

    lock_trees();
    twalk_r(context->svm, pin, &pinning);
    context->has_unpinned_svm = pinning.has_failed;
    unlock_trees();
    return pinning.has_failed ? bt_fail(context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                                        "%s cannot reach the context's shared memory",
                                        device->device.description->name)
                              : CL_SUCCESS;
}

struct free_job {
    cl_command_queue queue; /* retained by the command */
    bt_svm_free_fn *function;
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static void run_free(void *arguments)
{
    struct free_job *job = arguments;
    if (job->function) {
        job->function(job->queue, job->count, job->pointers, job->user_data);
    } else {
        for (cl_uint i = 0; i < job->count; i++)
            bt_svm_free(job->queue->context, job->pointers[i]);
    }
}

cl_int bt_enqueue_svm_free(const struct bt_enqueue *enqueue, void *const *pointers, cl_uint count,
                           bt_svm_free_fn *function, void *user_data)
{
    cl_device_id own = enqueue->queue->device;
    const struct bt_device *device = &bt_device_for(own, own->device.kind->release)->device;
    cl_int err = bt_executor_prepare(device->executor);
    if (err != CL_SUCCESS)
        return err;

    size_t list_size = count * sizeof *pointers;
    struct bt_command_plan plan = {.work = device->kind->release,
                                   .executor = device->executor,
                                   .units = 1,
                                   .payload_size =
                                       sizeof(struct bt_call) + sizeof(struct free_job) + list_size,
                                   .retained_count = 1};
    cl_event command = bt_command_new(enqueue, &plan);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_call *call = bt_command_payload(command);
    *call = (struct bt_call){run_free, true};
    struct free_job *job = (struct free_job *)call->arguments;
    *job = (struct free_job){enqueue->queue, function, user_data, count};
    if (count)
        memcpy(job->pointers, pointers, list_size);
    bt_command_retain(command, enqueue->queue);
    return bt_command_submit(command, enqueue);
}
