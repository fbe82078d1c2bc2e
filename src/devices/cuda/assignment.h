/* Which stream serves a queue. Each has its own until they run out. From then on queues share, and
 * one that is empty leaves a stream that others keep busy. */
#pragma once

#include "devices/cuda/gpu.h"

enum { BT_GPU_MIGRATIONS }; /* the index of that stream */

enum bt_priority bt_gpu_priority_of_stream(unsigned index);

struct bt_executor *bt_gpu_take_executor(const struct bt_device *device, enum bt_priority priority);
void bt_gpu_return_executor(struct bt_executor *executor);
bool bt_gpu_is_contended(struct bt_executor *executor);
