/* Runs kernels on the calling thread. */
#pragma once

#include "ptx/program.h"

struct launch {
    const struct function *kernel;
    unsigned grid[3], block[3], dynamic_shared;
    uint64_t stack_limit;
};

struct machine;

/* Makes the machine at its first use. Returns a fault, or 0. Gives up once `stop` is set. */
int machine_run(struct machine **machine, const struct launch *launch, char *parameters,
                const atomic_int *stop);
