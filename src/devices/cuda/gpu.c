#include "devices/cuda/gpu.h"

#include "devices/cuda/helpers.h"
#include "os/fork.h"
#include "util/log.h"

#include <stdio.h>

enum { KEPT_SHARE = 16 }; /* of the GPU's memory, which the pool may keep for reuse */

/* ---- Calling ---- */

const char *bt_gpu_failure(const struct bt_gpu *gpu)
{
    if (gpu->fork_epoch != bt_fork_epoch())
        return "NVIDIA's driver does not work in the child of a process that has started it";
    return bt_is_exiting() ? "the process is exiting" : gpu->failure;
}

bool bt_gpu_enter(struct bt_gpu *gpu)
{
    bt_begin_driver_call();
    if (!bt_gpu_failure(gpu) && bt_cu.context_push(gpu->context) == BT_CU_SUCCESS)
        return true;
    bt_end_driver_call();
    return false;
}

void bt_gpu_leave(void)
{
    bt_cu.context_pop(&(bt_cu_context){0});
    bt_end_driver_call();
}

static void note_fault(struct bt_gpu *gpu, bt_cu_result result)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!gpu->failure) {
        snprintf(gpu->fault, sizeof gpu->fault,
                 "the GPU has had a fault (%s), after which its driver refuses this process",
                 bt_cu_name(result));
        gpu->failure = gpu->fault;
        bt_log("%s", gpu->fault);
    }
    pthread_mutex_unlock(&lock);
}

cl_int bt_gpu_check(struct bt_gpu *gpu, bt_cu_result result, const char *what)
{
    if (result == BT_CU_SUCCESS)
        return CL_SUCCESS;

    /* After a fault, even a question about an idle stream gets the error. */
    bt_cu_result state = gpu->pool_stream ? bt_cu.stream_query(gpu->pool_stream) : BT_CU_SUCCESS;
    if (state != BT_CU_SUCCESS && state != BT_CU_ERROR_NOT_READY)
        note_fault(gpu, state);
    else
        bt_log("the GPU cannot %s: %s", what, bt_cu_name(result));
    return CL_OUT_OF_RESOURCES;
}

/* ---- Starting. Each step keeps what it has made, for another try. ---- */

static bt_cu_result make_pool(struct bt_gpu *gpu)
{
    struct bt_cu_pool_properties properties = {.allocation_type = BT_CU_MEM_ALLOCATION_TYPE_PINNED,
                                               .location_type = BT_CU_MEM_LOCATION_TYPE_DEVICE,
                                               .device = gpu->handle};
    uint64_t kept = gpu->description.limits.memory_size / KEPT_SHARE;
    bt_cu_result result = gpu->pool ? BT_CU_SUCCESS : bt_cu.pool_create(&gpu->pool, &properties);
    return result ? result : bt_cu.pool_set(gpu->pool, BT_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
}

/* Lower numbers come first. The least is also that of CUDA code which asks for none. */
bt_cu_result bt_gpu_make_stream(const struct bt_gpu *gpu, bt_cu_stream *stream,
                                enum bt_priority priority)
{
    int number = priority == BT_HIGH
                     ? gpu->greatest_priority
                     : BT_MAX(gpu->least_priority - (int)priority, gpu->greatest_priority);
    return *stream ? BT_CU_SUCCESS : bt_cu.stream_create(stream, BT_CU_STREAM_NON_BLOCKING, number);
}

static bt_cu_result make_own_streams(struct bt_gpu *gpu)
{
    bt_cu_result result = bt_gpu_make_stream(gpu, &gpu->pool_stream, BT_HIGH);
    result = result ? result : bt_gpu_make_stream(gpu, &gpu->own_stream, BT_HIGH);
    for (unsigned i = 0; i < BT_GPU_STAGERS && result == BT_CU_SUCCESS; i++)
        result = bt_gpu_make_stream(gpu, &gpu->staging_streams[i], BT_LOW);
    return result;
}

static bt_cu_result load_helpers(struct bt_gpu *gpu)
{
    bt_cu_result result =
        gpu->helpers ? BT_CU_SUCCESS : bt_cu.module_load(&gpu->helpers, bt_gpu_helpers);
    result = result ? result : bt_cu.module_function(&gpu->gate, gpu->helpers, "gate");
    return result ? result : bt_cu.module_function(&gpu->fill, gpu->helpers, "fill");
}

static cl_int start_locked(struct bt_gpu *gpu)
{
    bt_cu_result result =
        gpu->context ? BT_CU_SUCCESS : bt_cu.context_retain(&gpu->context, gpu->handle);
    if (result != BT_CU_SUCCESS || !bt_gpu_enter(gpu))
        return result ? bt_gpu_check(gpu, result, "start") : CL_OUT_OF_RESOURCES;

    result = bt_cu.priority_range(&gpu->least_priority, &gpu->greatest_priority);
    result = result ? result : make_pool(gpu);
    result = result ? result : make_own_streams(gpu);
    result = result ? result : load_helpers(gpu);
    cl_int err = bt_gpu_check(gpu, result, "start");
    bt_gpu_leave();
    if (err == CL_SUCCESS && !bt_exclusive_start(&gpu->exclusive))
        err = CL_OUT_OF_HOST_MEMORY;
    if (err == CL_SUCCESS)
        bt_add_exit_hook(&gpu->exit_hook);
    gpu->has_started = err == CL_SUCCESS;
    return err;
}

cl_int bt_gpu_start(struct bt_gpu *gpu)
{
    bt_watch_for_exit();
    if (bt_gpu_failure(gpu))
        return CL_OUT_OF_RESOURCES;
    if (gpu->has_started)
        return CL_SUCCESS;

    pthread_mutex_lock(&gpu->start_lock);
    cl_int err = gpu->has_started ? CL_SUCCESS : start_locked(gpu);
    pthread_mutex_unlock(&gpu->start_lock);
    return err;
}
