/* A GPU's own memory, and the host's that it can reach. device.h says what each function does. */
#pragma once

#include "devices/cuda/gpu.h"

bool bt_gpu_allocate(const struct bt_device *device, struct bt_storage *storage, size_t size,
                     size_t alignment);
void bt_gpu_free(const struct bt_device *device, struct bt_storage *storage);
void bt_gpu_trim(const struct bt_device *device);

bool bt_gpu_allocate_shared(const struct bt_device *device, struct bt_storage *storage, size_t size,
                            size_t alignment);
bool bt_gpu_pin(const struct bt_device *device, struct bt_storage *storage,
                const struct bt_device *host);

/* For a thread that has entered. Any stream may use the memory at once. */
bt_cu_result bt_gpu_allocate_block(struct bt_gpu *gpu, void **block, size_t size);

/* BT_CU_MEMORYTYPE_DEVICE, which includes managed memory; _HOST if it is pinned; or 0. */
int bt_gpu_memory_type(const void *address);
