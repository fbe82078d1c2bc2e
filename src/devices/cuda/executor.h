/* A GPU's executors: one stream for migrations, and the others for queues. */
#pragma once

#include "devices/cuda/gpu.h"

/* Touches no GPU. Returns the executor for migrations, or NULL if memory ran out. */
struct bt_executor *bt_gpu_open_streams(struct bt_gpu *gpu);
