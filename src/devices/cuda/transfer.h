/* Copies and fills on a GPU. */
#pragma once

#include "devices/cuda/work.h"

extern const struct bt_gpu_work bt_gpu_copy, bt_gpu_fill, bt_gpu_prefetch;

/* For a command whose steps measure the bus. */
void bt_gpu_note_bus_time(struct bt_gpu *gpu, uint64_t bytes, uint64_t nanoseconds);
