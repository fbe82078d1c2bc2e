/* The memory that kernels run on. Each buffer lies at one end of a region between guard pages. */
#pragma once

#include "random/kernel.h"

/* Whole regions, so that a write beside a buffer shows too. */
struct snapshot {
    unsigned char regions[BUFFER_COUNT][MAX_BUFFER_BYTES];
};

/* Fills the regions as the kernel's seed says, and gives the start of each buffer. */
void prepare_memory(const struct random_kernel *kernel, void *buffers[BUFFER_COUNT]);

void take_snapshot(struct snapshot *snapshot);

/* Fails the job at the first difference. */
void compare_memory(const struct random_kernel *kernel, const struct snapshot *expected);

/* Zeros that stay shared with the processes forked later. */
void *map_shared(size_t size);
