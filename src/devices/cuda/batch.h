/* Launches several kernels in one call, as a graph: that takes the host a fifth of the time, and
 * the GPU a third. Both functions need a thread that has entered the driver. */
#pragma once

#include "devices/cuda/stream.h"

enum { BT_MIN_BATCH = 8, BT_MAX_BATCH = BT_MIN_BATCH << (BT_GPU_BATCH_SIZES - 1) };

/* The most of `available` launches that make a batch; or 0. */
unsigned bt_batch_size(unsigned available);

/* In order. After a failure, none has been launched. */
bt_cu_result bt_launch_batch(struct bt_gpu_stream *stream, struct bt_gpu_step *steps,
                             unsigned count);
