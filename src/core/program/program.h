/* Programs: a source, SPIR-V or binaries, and for each device the state of its build. */
#pragma once

#include "core/program/module.h"
#include "devices/compiler/background.h"

enum bt_origin { BT_FROM_SOURCE, BT_FROM_IL, BT_FROM_BINARY, BT_FROM_LINK };

/* All but `device` is guarded by bt_lock_programs(), and constant while the program has kernels. */
struct bt_target {
    cl_device_id device; /* retained */
    cl_build_status status;
    unsigned fork_epoch; /* of the process that began the last build */
    char *options;       /* of the last build; may be NULL */
    struct bt_buffer log;
    struct bt_module *module; /* retained: the last build's, or the binary given; may be NULL */
};

struct _cl_program {
    struct bt_object object;

    /* Immutable. */
    cl_context context; /* retained */
    enum bt_origin origin;
    struct bt_buffer source; /* OpenCL C, or SPIR-V */
    cl_uint target_count;

    struct bt_specialisation *_Atomic specialisation; /* NULL until a constant is first set */
    unsigned kernel_count;                            /* guarded by bt_lock_programs() */
    struct bt_target targets[];
};

/* Without `devices`, it is for all of the context's. Returns NULL if memory ran out. */
cl_program bt_program_new(cl_context context, enum bt_origin origin, const cl_device_id *devices,
                          cl_uint device_count);

static inline bool bt_can_compile(cl_program program)
{
    return program->origin == BT_FROM_SOURCE || program->origin == BT_FROM_IL;
}

/* That of `device` or else of its nearest ancestor; NULL if the program is for neither. */
struct bt_target *bt_program_target(cl_program program, cl_device_id device);

/* These need the lock, or a kernel of the program. */

static inline struct bt_module *bt_target_executable(const struct bt_target *target)
{
    return target->status == CL_BUILD_SUCCESS && target->module->executable.routines
               ? target->module
               : NULL;
}

/* That of the first device that has one. */
struct bt_module *bt_program_executable(cl_program program);
