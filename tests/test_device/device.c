/* A kind of device that is to the runtime what a GPU is: asynchronous, in order, with memory,
 * limits and features of its own. It borrows the CPU's machine code. */
#include "devices/cpu/device.h"
#include "abi/groups.h"
#include "abi/kernel.h"
#include "controls.h"
#include "devices/cpu/printer.h"
#include "devices/cpu/program.h"
#include "devices/cpu/replay.h"
#include "devices/cpu/transfer.h"
#include "stream.h"

#include <stdlib.h>
#include <string.h>

enum { UNWRITTEN = 0xdb }; /* what a byte holds that no migration has brought */

static const struct bt_device_description description = {
    .name = "Baton test device",
    .vendor = "Baton",
    .uuid = "test device",
    .clock_mhz = 1000,
    .vector_bytes = 16,
    .cache_size = 1 << 20,
    .cache_line = 64,
    .local_memory_type = CL_LOCAL,
    .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
           CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS,
    .unified_memory = BT_UNIFIED_COHERENT,
    .limits =
        {
            .memory_size = 1 << 30,
            .max_allocation = 512 << 20,
            .local_memory_size = 96 << 10,
            .constant_buffer_size = 64 << 10,
            .group_size = 1024,
            .group_depth = 1024,
            .sub_group_size = BT_SUB_GROUP_SIZE,
            .min_sub_group_size = BT_MIN_SUB_GROUP_SIZE,
            .max_sub_group_size = BT_MAX_SUB_GROUP_SIZE,
            .parameter_size = 4096,
            .program_variable_size = 256 << 20,
            .printf_buffer_size = BT_PRINTF_BUFFER_SIZE,
            .constant_args = 8,
            .image_args = 128,
            .sampler_args = 16,
            .images =
                {.extent_2d = 16384, .extent_3d = 2048, .layers = 2048, .buffer_pixels = 1 << 26},
        },
};

static unsigned count(void)
{
    return STREAM_COUNT;
}

static bool open_device(struct bt_device *device, unsigned index)
{
    *device = (struct bt_device){
        .description = &description, .executor = open_stream(index), .unit_count = 1};
    return true;
}

static bool allocate(BT_UNUSED const struct bt_device *device, struct bt_storage *storage,
                     size_t size, size_t alignment)
{
    void *block;
    size += BT_MAX_ALIGNMENT;
    if (test_device_controls.is_full ||
        posix_memalign(&block, BT_MAX(alignment, BT_MAX_ALIGNMENT), size) != 0)
        return false;
    *storage = (struct bt_storage){memset(block, UNWRITTEN, size), block, size, NULL};
    test_device_controls.allocated_bytes += size;
    return true;
}

static void free_storage(BT_UNUSED const struct bt_device *device, struct bt_storage *storage)
{
    test_device_controls.allocated_bytes -= storage->block_size;
    free(storage->block);
}

static const struct bt_device_kind test_kind = {
    .type = CL_DEVICE_TYPE_ACCELERATOR,
    .absent_features = (const char *const[]){"cl_khr_subgroup_rotate", NULL},
    .has_own_memory = true,
    .count = count,
    .open = open_device,
    .allocate = allocate,
    .free = free_storage,
    .copy = &bt_cpu_copy.base,
    .fill = &bt_cpu_fill.base,
    .call = &bt_cpu_call.base,
    .programs = &bt_cpu_program_ops,
    .replays = &bt_cpu_replay_ops,
};

const struct bt_device_kind *const bt_device_kinds[] = {&bt_cpu_kind, &test_kind, NULL};
