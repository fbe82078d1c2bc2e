/* From an executable's bitcode to code that is loaded. */
#pragma once

#include "devices/cpu/code/loader.h"
#include "devices/program.h"

/* The `code` of an executable. */
struct bt_cpu_program {
    struct bt_storage data; /* program-scope variables */

    /* Guarded by bt_lock_programs(). */
    struct bt_code initialiser; /* loaded once `data` has its values */
    bool has_large_launches;    /* so that general code is not worth a speculation */

    _Atomic(struct bt_code_variant *) variants[]; /* a list for each routine, which is its `code` */
};

/* What specialised code may assume. */
struct bt_launch_shape {
    uint32_t local_size[3], flags;
};

/* Blocks. The first time, it also gives the program-scope variables their values. A failure is
 * reported to the executable's owner, unless the work has been abandoned. */
cl_int bt_cpu_generate(const struct bt_routine *routine, const struct bt_launch_shape *shape,
                       const uint32_t *known, const atomic_bool *is_abandoned,
                       struct bt_code *code);
