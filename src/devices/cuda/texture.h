/* Textures over the GPU's copies of images. All are filtered linearly, at coordinates in texels
 * that are clamped to the edge; compiler/builtins/image/sampling.h makes every sampler of that. */
#pragma once

#include "devices/cuda/gpu.h"

extern const struct bt_texture_ops bt_gpu_texture_ops;
