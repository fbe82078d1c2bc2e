/* What a build leaves: a program binary and, for an executable, its kernels and their code. */
#pragma once

#include "abi/binary.h"
#include "abi/description.h"
#include "core/context.h"

struct bt_code_variant;

/* A kernel of a module, which all kernel objects of that name share. */
struct bt_routine {
    struct bt_module *module;
    const struct bt_kernel_info *info;
    _Atomic(struct bt_code_variant *) variants;
};

/* Programs retain a module. Commands and the generation of its code hold it, so it outlives both a
 * rebuild and its program. */
struct bt_module {
    struct bt_object object;
    char apart[BT_CACHE_LINE]; /* workers write the counts above, and launches read what follows */

    /* Immutable. Only a built executable has a description. */
    const struct bt_device *device;
    enum bt_binary_type type;
    struct bt_buffer binary, description_text;
    struct bt_description description;
    struct bt_routine *routines; /* one for each kernel */
    uint32_t variant_flags;      /* those that the build's options ask for */
    struct bt_storage data;      /* program-scope variables */

    /* Guarded by bt_lock_programs(). */
    cl_context context;         /* not held; NULL once no program has the module */
    bool has_large_launches;    /* so that general code is not worth a speculation */
    struct bt_code initialiser; /* loaded once `data` has its values */
    struct bt_buffer late_log;  /* what went wrong with code after the build */
};

/* Copies `binary`, which is sound, and `description`, which may be empty. Returns NULL if memory
 * ran out. */
struct bt_module *bt_module_new(cl_context context, struct bt_span binary,
                                struct bt_span description, uint32_t variant_flags);

/* A program lets go of a module, which may be NULL. Call it without the lock. */
void bt_module_release(struct bt_module *module);

struct bt_routine *bt_module_find(const struct bt_module *module, const char *kernel);
