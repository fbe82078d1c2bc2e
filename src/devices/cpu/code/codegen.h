/* From an executable's bitcode to code that is loaded. */
#pragma once

#include "devices/code/variant.h"
#include "devices/cpu/code/loader.h"

/* The `code` of an executable. That of a variant is a struct bt_kernel_code. */
struct bt_cpu_program {
    struct bt_variants variants;
    struct bt_storage data; /* program-scope variables */

    /* Loaded once `data` has its values, which the first generation sees to. Guarded by
     * bt_lock_programs(). */
    struct bt_code initialiser;
};

extern const struct bt_code_ops bt_cpu_code_ops;
