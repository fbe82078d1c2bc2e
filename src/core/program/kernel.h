/* Kernel objects: a routine of each of a program's devices, and the arguments set so far. */
#pragma once

#include "core/memory/memory.h"
#include "core/program/program.h"

/* How the application has given an address that is no memory object's. */
enum bt_pointer_kind { BT_NO_POINTER, BT_SVM_POINTER, BT_UNIFIED_POINTER };

struct bt_arg {
    bool is_set;
    enum bt_pointer_kind pointer;
    cl_mem memory; /* watched, not retained; may be NULL */
    size_t local_size;
};

/* A kernel as one of its program's devices has it. */
struct bt_device_kernel {
    const struct bt_routine *routine; /* NULL where it has none */
    _Atomic(void *) hint;             /* see struct bt_launch_request */
};

/* The application sets arguments on one thread at a time, and launches from any number. */
struct _cl_kernel {
    struct bt_object object;

    /* Immutable. */
    cl_program program; /* retained */
    const struct bt_kernel_info *info;
    struct bt_device_kernel *on_devices; /* for each target of the program */

    struct bt_arg *args;
    char *block;     /* as abi/kernel.h lays it out, with the addresses of host memory */
    uint32_t *known; /* as in struct bt_variant */
    unsigned memory_count, unified_count;
    unsigned indirect_uses; /* a bit for each way in which it is said to find unified memory */
    uint64_t local_arg_bytes;

    /* Worked out by a launch, until an argument changes. */
    atomic_uint memory_facts; /* BT_VARIANT_* flags, and one that says they are known; or 0 */
};

cl_int bt_kernel_new(cl_program program, const char *name, cl_kernel *kernel_ret);

/* Whether bt_kernel_new() would find one definition. */
bool bt_kernel_is_defined(cl_program program, const char *name);

/* Returns NULL if memory ran out. */
cl_kernel bt_kernel_clone(cl_kernel original);

/* That of `device`, or else of its nearest ancestor that the program was built for; or NULL. */
struct bt_device_kernel *bt_kernel_on(cl_kernel kernel, cl_device_id device);

/* Each of these suits the argument's kind. `memory` may be NULL for a buffer. */
void bt_kernel_set_value(cl_kernel kernel, cl_uint index, const void *value);
void bt_kernel_set_memory(cl_kernel kernel, cl_uint index, cl_mem memory);
void bt_kernel_set_pointer(cl_kernel kernel, cl_uint index, enum bt_pointer_kind kind,
                           const void *address);
void bt_kernel_set_local(cl_kernel kernel, cl_uint index, size_t size);
void bt_kernel_set_sampler(cl_kernel kernel, cl_uint index, uint32_t bits);

/* Variables and arguments together; it saturates. */
uint64_t bt_kernel_local_bytes(cl_kernel kernel, const struct bt_routine *routine);
