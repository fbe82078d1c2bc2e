/* Runs a kernel that was compiled as C, one work-item at a time. */
#pragma once

#include "random/kernel.h"

typedef void kernel_function(void **buffers, uint32_t *own, int n, unsigned length);

/* Groups and their work-items take their turns forwards or backwards. */
void run_work_items(const struct random_kernel *kernel, kernel_function *function, void **buffers,
                    bool backwards);
