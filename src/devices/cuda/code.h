/* From an executable's bitcode to a function that the GPU has loaded. */
#pragma once

#include "abi/gpu.h"
#include "devices/code/variant.h"
#include "devices/cuda/gpu.h"

/* The `code` of a variant. */
struct bt_gpu_function {
    struct bt_gpu_code about;
    bt_cu_function handle;
    _Atomic uint64_t picoseconds_per_block; /* in its last launch */
};

/* The `code` of an executable. */
struct bt_gpu_program {
    struct bt_variants variants;

    /* Program-scope variables, and the code that their values may point into. The exclusive thread
     * makes both before it loads any variant. */
    struct bt_storage data;
    _Atomic(struct bt_gpu_module *) initialiser;
};

extern const struct bt_code_ops bt_gpu_code_ops;

void bt_gpu_free_program_data(struct bt_executable *executable);
