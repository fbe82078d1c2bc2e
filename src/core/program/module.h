/* What a build leaves for one device: a program binary, which may be an executable. */
#pragma once

#include "abi/binary.h"
#include "core/context.h"
#include "devices/program.h"

/* Programs have references to a module. Commands and the generation of its code have internal ones,
 * so it outlives both a rebuild and its program. */
struct bt_module {
    struct bt_object object;
    char apart[BT_CACHE_LINE]; /* workers write the counts above, and launches read what follows */

    /* Immutable. Only a built executable has a description and routines. */
    enum bt_binary_type type;
    struct bt_buffer binary, description_text;
    struct bt_executable executable;

    /* Guarded by bt_lock_programs(). */
    cl_context context;        /* not retained; NULL once no program has the module */
    struct bt_buffer late_log; /* what went wrong with code after the build */
};

/* Copies `binary`, which is sound, and `description`, which may be empty. Returns NULL if memory
 * ran out. */
struct bt_module *bt_module_new(cl_context context, cl_device_id device, struct bt_span binary,
                                struct bt_span description, uint32_t variant_flags);

/* For a program's reference to a module, which may be NULL. Call it without the lock. */
void bt_module_release(struct bt_module *module);

struct bt_routine *bt_module_find(const struct bt_module *module, const char *kernel);

/* Appends what the compiler decides for each kernel. Blocks. */
cl_int bt_explain_module(const struct bt_module *module, struct bt_buffer *log);

static inline struct bt_module *bt_module_of(struct bt_executable *executable)
{
    return BT_CONTAINER_OF(executable, struct bt_module, executable);
}

static inline const struct bt_program_ops *bt_ops_of(const struct bt_executable *executable)
{
    return executable->device->kind->programs;
}
