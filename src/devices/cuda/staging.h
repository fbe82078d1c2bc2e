/* Copies between pageable memory and a GPU, on a few threads. The driver would do it on one, whose
 * memcpy() is several times slower than the bus. */
#pragma once

#include "devices/cuda/gpu.h"

/* The thread has entered the driver, and nothing else is using the bytes. Returns false if the copy
 * is better left to the driver. Otherwise it is over, with `*result`. */
bool bt_stage_copy(struct bt_gpu *gpu, void *to, const void *from, size_t size, bool is_write,
                   bt_cu_result *result);
