/* Writes random kernels that are free of races and of undefined behaviour, so that every way of
 * running one must give the same bytes.
 *
 *     kernel void k(global uint *out, global const uint *in, global uint *totals, int n)
 */
#pragma once

#include "util/buffer.h"

enum {
    INPUT_WORDS = 1100,
    OUTPUTS_PER_ITEM = 12,
    TOTAL_WORDS = 8,
    MOST_ITEMS = 1024,
};

struct random_kernel {
    struct bt_buffer source;
    size_t global_size[3], local_size[3];
    int n;
};

struct random_kernel generate_kernel(uint64_t seed);
