/* The right answers: the same sources, compiled as C without optimisation. */
#pragma once

#include "random/memory.h"

/* Compiles all the kernels at once, into the current directory. Returns false if that fails,
 * after the compiler has said why. */
bool compile_oracle(const struct random_kernel *kernels, size_t count, bool sanitizes);

/* A job. It fails if the result depends on the order of the work-items. */
void run_oracle(const struct random_kernel *kernel, struct snapshot *result);
