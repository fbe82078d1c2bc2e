/* Copies and fills on a GPU. */
#pragma once

#include "devices/cuda/work.h"

extern const struct bt_gpu_work bt_gpu_copy, bt_gpu_fill, bt_gpu_prefetch;
