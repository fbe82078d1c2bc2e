#include "devices/cuda/device.h"

#include "devices/cuda/assignment.h"
#include "devices/cuda/executor.h"
#include "devices/cuda/memory.h"
#include "devices/cuda/program.h"
#include "devices/cuda/replay.h"
#include "devices/cuda/texture.h"
#include "devices/cuda/transfer.h"
#include "os/fork.h"
#include "util/log.h"

#include <glob.h>

enum { MAX_GPUS = 15, OLDEST_MAJOR = 7, OVERLAPPING_MAJOR = 9, PCI_NVIDIA = 0x10de };

static const struct bt_device_description any_gpu = {
    .vendor = "NVIDIA Corporation",
    .vendor_id = PCI_NVIDIA,
    .vector_bytes = 8,
    .fused_multiply_add = true,
    .cache_line = 128,
    .local_memory_type = CL_LOCAL,
    .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
    .unified_memory = BT_UNIFIED_CONCURRENT, /* its atomics are not atomic to the host */
    .limits =
        {
            .local_memory_size = 48 << 10, /* of at least 64 KiB, which also hold what we add */
            .constant_buffer_size = 16 << 20,
            .group_size = BT_GPU_MAX_GROUP_SIZE,
            .group_depth = 64,
            .sub_group_size = BT_WARP_SIZE,
            .min_sub_group_size = BT_MIN_SUB_GROUP_SIZE,
            .max_sub_group_size = BT_WARP_SIZE,
            .parameter_size = 2048,
            .program_variable_size = 16 << 20,
            .printf_buffer_size = 1 << 20, /* of text, whose records are mostly longer */
            .constant_args = 256,
            .image_args = 128,
            .sampler_args = 128,
            .images =
                {.extent_2d = 32768, .extent_3d = 2048, .layers = 2048, .buffer_pixels = 1 << 27},
        },
};

/* ---- Finding them ---- */

/* Written once. */
static struct bt_gpu gpus[MAX_GPUS];
static unsigned gpu_count;
static atomic_bool has_counted;

static int attribute(int handle, enum bt_cu_device_attribute name)
{
    int value = 0;
    bt_cu.device_attribute(&value, name, handle);
    return value;
}

/* Returns what it lacks, or NULL. */
static const char *describe(struct bt_gpu *gpu, int handle)
{
    struct bt_device_description *about = &gpu->description;
    size_t memory = 0;
    *gpu = (struct bt_gpu){
        .handle = handle,
        .fork_epoch = bt_fork_epoch(),
        .multiprocessors = attribute(handle, BT_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .threads_per_multiprocessor =
            attribute(handle, BT_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .max_shared_bytes =
            attribute(handle, BT_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .max_pitch = attribute(handle, BT_CU_DEVICE_ATTRIBUTE_MAX_PITCH),
        .description = any_gpu,
        .start_lock = PTHREAD_MUTEX_INITIALIZER};
    bt_cu.device_name(about->name, sizeof about->name - 1, handle);
    bt_cu.device_uuid(about->uuid, handle);
    bt_cu.device_memory(&memory, handle);
    about->clock_mhz = attribute(handle, BT_CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
    about->cache_size = attribute(handle, BT_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    about->limits.memory_size = memory;
    about->limits.max_allocation = memory / 4;

    int major = attribute(handle, BT_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    gpu->overlaps_launches = major >= OVERLAPPING_MAJOR && bt_cu.graph_connect;
    if (major < OLDEST_MAJOR)
        return "compute capability 7.0";
    if (!attribute(handle, BT_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED))
        return "memory pools";
    if (!attribute(handle, BT_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) ||
        !attribute(handle, BT_CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM))
        return "an address space in common with the host";
    return NULL;
}

static void find_gpus(void)
{
    int count = 0, handle;
    if (bt_cu_open() && (bt_cu.device_count(&count) != BT_CU_SUCCESS || count == 0))
        bt_log("no GPU: NVIDIA's driver has none");
    for (int i = 0; i < count && gpu_count < MAX_GPUS; i++) {
        if (bt_cu.device_get(&handle, i) != BT_CU_SUCCESS)
            continue;
        const char *lack = describe(&gpus[gpu_count], handle);
        if (lack)
            bt_log("no GPU for %s, which lacks %s", gpus[gpu_count].description.name, lack);
        gpu_count += !lack;
    }
    has_counted = true;
}

static unsigned count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_gpus);
    return gpu_count;
}

/* Without a device file, the driver is mostly absent, and that is quick to find out. */
static unsigned estimate(void)
{
    glob_t files;
    if (has_counted || glob("/dev/nvidia[0-9]*", GLOB_NOSORT, NULL, &files) != 0)
        return count();
    unsigned found = files.gl_pathc;
    globfree(&files);
    return found;
}

/* ---- The kind ---- */

static bool open_device(struct bt_device *device, unsigned index)
{
    struct bt_gpu *gpu = &gpus[index];
    *device = (struct bt_device){.description = &gpu->description,
                                 .executor = bt_gpu_open_streams(gpu),
                                 .unit_count = gpu->multiprocessors,
                                 .state = gpu};
    return device->executor;
}

static const char *failure(const struct bt_device *device)
{
    return bt_gpu_failure(bt_gpu_of(device));
}

const struct bt_device_kind bt_gpu_kind = {
    .type = CL_DEVICE_TYPE_GPU,
    .name = "gpu",
    .has_own_memory = true,
    .count = count,
    .estimate = estimate,
    .open = open_device,
    .take_executor = bt_gpu_take_executor,
    .return_executor = bt_gpu_return_executor,
    .is_contended = bt_gpu_is_contended,
    .failure = failure,
    .allocate = bt_gpu_allocate,
    .free = bt_gpu_free,
    .trim = bt_gpu_trim,
    .allocate_shared = bt_gpu_allocate_shared,
    .pin = bt_gpu_pin,
    .copy = &bt_gpu_copy.base,
    .fill = &bt_gpu_fill.base,
    .prefetch = &bt_gpu_prefetch.base,
    .programs = &bt_gpu_program_ops,
    .replays = &bt_gpu_replay_ops,
    .textures = &bt_gpu_texture_ops,
};
