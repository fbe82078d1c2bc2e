#include "devices/cuda/memory.h"

#include "abi/kernel.h"
#include "os/fork.h"

#include <stdlib.h>

enum {
    DRIVER_ALIGNMENT = 256,
    KEPT_BETWEEN_CONTEXTS = 64 << 20, /* since mapping memory anew takes milliseconds */
};

static size_t padded_size(size_t size, size_t alignment)
{
    return size + BT_MAX_ALIGNMENT + (alignment > DRIVER_ALIGNMENT ? alignment : 0);
}

static struct bt_storage storage_in(void *block, size_t block_size, size_t alignment)
{
    return (struct bt_storage){(char *)bt_round_up((uintptr_t)block, alignment), block, block_size,
                               NULL};
}

/* ---- Its own. A pool, unlike the driver's plain functions, never waits for kernels. ---- */

bt_cu_result bt_gpu_allocate_block(struct bt_gpu *gpu, void **block, size_t size)
{
    bt_cu_result result = bt_cu.pool_allocate(block, size, gpu->pool, gpu->pool_stream);
    return result ? result : bt_cu.stream_wait(gpu->pool_stream);
}

bool bt_gpu_allocate(const struct bt_device *device, struct bt_storage *storage, size_t size,
                     size_t alignment)
{
    struct bt_gpu *gpu = bt_gpu_of(device);
    void *block = NULL;
    if (bt_gpu_start(gpu) != CL_SUCCESS || !bt_gpu_enter(gpu))
        return false;
    alignment = BT_MAX(alignment, BT_CU_TEXTURE_ALIGNMENT); /* an image may come to lie there */
    size = padded_size(size, alignment);
    cl_int err = bt_gpu_check(gpu, bt_gpu_allocate_block(gpu, &block, size), "allocate memory");
    bt_gpu_leave();
    if (err == CL_SUCCESS)
        *storage = storage_in(block, size, alignment);
    return err == CL_SUCCESS;
}

void bt_gpu_free(const struct bt_device *device, struct bt_storage *storage)
{
    struct bt_gpu *gpu = bt_gpu_of(device);
    if (!bt_gpu_enter(gpu))
        return;
    bt_gpu_check(gpu, bt_cu.pool_free(storage->block, gpu->pool_stream), "free memory");
    bt_gpu_leave();
}

void bt_gpu_trim(const struct bt_device *device)
{
    struct bt_gpu *gpu = bt_gpu_of(device);
    if (!gpu->has_started || !bt_gpu_enter(gpu))
        return;
    bt_cu.stream_wait(gpu->pool_stream); /* the pool keeps what it has not seen freed */
    bt_cu.pool_trim(gpu->pool, KEPT_BETWEEN_CONTEXTS);
    bt_gpu_leave();
}

/* ---- Managed and pinned memory, whose freeing is an exclusive job ---- */

struct shared_block {
    struct bt_storage_owner owner;
    struct bt_exclusive_job job;
    struct bt_gpu *gpu;
    const struct bt_device *host; /* which allocated it; NULL if it is managed */
    struct bt_storage storage;
};

static void return_to_driver(struct bt_exclusive_job *job)
{
    struct shared_block *shared = BT_CONTAINER_OF(job, struct shared_block, job);
    void *block = shared->storage.block;
    if (!bt_gpu_enter(shared->gpu))
        return;
    bt_gpu_check(shared->gpu,
                 shared->host ? bt_cu.host_unregister(block) : bt_cu.managed_free(block),
                 "free shared memory");
    bt_gpu_leave();
}

static void return_to_host(struct bt_exclusive_job *job)
{
    struct shared_block *shared = BT_CONTAINER_OF(job, struct shared_block, job);
    if (shared->host)
        shared->host->kind->free(shared->host, &shared->storage);
    free(shared);
}

static void free_shared(struct bt_storage_owner *owner)
{
    struct shared_block *shared = BT_CONTAINER_OF(owner, struct shared_block, owner);
    if (shared->gpu->fork_epoch == bt_fork_epoch())
        bt_exclusive_add(&shared->gpu->exclusive, &shared->job);
    else
        return_to_host(&shared->job);
}

/* Without `host`, the storage has only its size, and gets a block. */
static bool share(struct bt_gpu *gpu, struct bt_storage *storage, const struct bt_device *host)
{
    struct shared_block *shared = malloc(sizeof *shared);
    if (!shared || bt_gpu_start(gpu) != CL_SUCCESS || !bt_gpu_enter(gpu)) {
        free(shared);
        return false;
    }
    bt_cu_result result =
        host
            ? bt_cu.host_register(storage->block, storage->block_size,
                                  BT_CU_MEMHOSTREGISTER_PORTABLE | BT_CU_MEMHOSTREGISTER_DEVICEMAP)
            : bt_cu.managed_allocate(&storage->block, storage->block_size, BT_CU_MEM_ATTACH_GLOBAL);
    cl_int err = bt_gpu_check(gpu, result, "share memory with the host");
    bt_gpu_leave();
    if (err != CL_SUCCESS) {
        free(shared);
        return false;
    }
    *shared = (struct shared_block){.owner.free = free_shared,
                                    .job = {.run = return_to_driver, .finish = return_to_host},
                                    .gpu = gpu,
                                    .host = host,
                                    .storage = *storage};
    storage->owner = &shared->owner;
    return true;
}

bool bt_gpu_allocate_shared(const struct bt_device *device, struct bt_storage *storage, size_t size,
                            size_t alignment)
{
    struct bt_storage made = {.block_size = padded_size(size, alignment)};
    if (!share(bt_gpu_of(device), &made, NULL))
        return false;
    *storage = storage_in(made.block, made.block_size, alignment);
    storage->owner = made.owner;
    return true;
}

bool bt_gpu_pin(const struct bt_device *device, struct bt_storage *storage,
                const struct bt_device *host)
{
    return share(bt_gpu_of(device), storage, host);
}

int bt_gpu_memory_type(const void *address)
{
    int type = 0;
    bt_cu.pointer_attributes(1, &(int){BT_CU_POINTER_ATTRIBUTE_MEMORY_TYPE}, &(void *){&type},
                             address);
    return type;
}
