/* A GPU's executors: one stream for migrations, and a few of each priority for queues. Queues that
 * have to share a stream run their commands one after another. */
#pragma once

#include "devices/cuda/gpu.h"

/* Touches no GPU. Returns the executor for migrations, or NULL if memory ran out. */
struct bt_executor *bt_gpu_open_streams(struct bt_gpu *gpu);

struct bt_executor *bt_gpu_take_executor(const struct bt_device *device, enum bt_priority priority);
void bt_gpu_return_executor(struct bt_executor *executor);
