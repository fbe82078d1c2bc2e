/* Programs and launches, as a device receives them. How and when code is generated is its affair.
 */
#pragma once

#include "abi/description.h"
#include "abi/kernel.h"
#include "abi/protocol.h"
#include "devices/device.h"

struct bt_executable;
struct bt_node;

/* A kernel of an executable, which all kernel objects of that name share. */
struct bt_routine {
    struct bt_executable *executable;
    const struct bt_kernel_info *info;
    void *code; /* the device's */
};

struct bt_executable_owner {
    /* For work in the background. Each launch has a reference already. */
    void (*retain)(struct bt_executable *executable);
    void (*release)(struct bt_executable *executable);

    /* Tells the application why a kernel has no code. No lock may be held. */
    void (*report)(const struct bt_routine *routine, cl_int error, const struct bt_buffer *log);

    /* For checked code: the allocation around an address. `context` is that of bt_check_args. */
    bool (*find_allocation)(void *context, uint64_t address, struct bt_found_object *found);
};

/* A program that has been built for one whole device. Immutable once it is open. */
struct bt_executable {
    const struct bt_executable_owner *owner;
    const struct bt_device *device;
    struct bt_span binary;
    struct bt_description description;
    struct bt_routine *routines; /* one for each kernel */
    uint32_t variant_flags;      /* those that the build's options ask for */
    void *code;                  /* the device's */
};

static inline bool bt_has_checks(const struct bt_executable *executable)
{
    return executable->variant_flags & BT_VARIANT_CHECK_BOUNDS;
}

/* Unused dimensions have sizes of 1 and an offset of 0. */
struct bt_range {
    uint32_t dimensions, local_size[3];
    uint64_t global_size[3], offset[3];
};

static inline uint64_t bt_groups_along(uint64_t global_size, uint32_t local_size)
{
    return global_size <= local_size ? 1 : bt_divide_up(global_size, local_size);
}

/* 0 if there are 2^63 or more. */
static inline uint64_t bt_count_groups(const uint64_t global_size[3], const uint32_t local_size[3])
{
    int64_t groups = 1;
    for (int i = 0; i < 3; i++)
        if (__builtin_mul_overflow(groups, bt_groups_along(global_size[i], local_size[i]), &groups))
            return 0;
    return groups;
}

/* Turns progress in the groups that a device has made, of which there are some, into those stated.
 */
static inline void bt_restate_groups(uint64_t stated, uint64_t *done, uint64_t *total)
{
    *done = (unsigned __int128)*done * stated / *total;
    *total = stated;
}

/* It is valid, not empty, and within the device's limits. */
struct bt_launch_request {
    const struct bt_device *device;
    const struct bt_routine *routine;
    const struct bt_range *range;
    uint64_t group_count;

    /* What code may be specialised for. */
    const uint32_t *known; /* for each argument, as in struct bt_variant */
    unsigned memory_facts; /* those of the BT_VARIANT_* flags about buffers that hold */
    uint64_t local_arg_bytes;

    /* The device's to write, for this kernel object and routine. It is NULL at first, and again
     * whenever `known` has changed. */
    _Atomic(void *) *hint;
};

/* What a device makes of a request. */
struct bt_launch_plan {
    uint64_t units;
    bool may_run_inline;
    struct bt_node
        *prerequisite; /* optional, retained: an external event, such as code generation */
};

struct bt_program_ops {
    /* Says which code the compiler is to generate. */
    void (*name_target)(const struct bt_device *device, struct bt_request *request);

    /* Opening sets the `code` of the executable and of its routines, or returns false for want of
     * memory. Closing follows either, once nothing refers to the executable. */
    bool (*open)(struct bt_executable *executable);
    void (*close)(struct bt_executable *executable);

    /* Hints: a launch is likely; and no program has the executable any more, which comes under
     * bt_lock_programs(). */
    void (*expect_launch)(const struct bt_routine *routine);
    void (*abandon)(struct bt_executable *executable);

    /* With `for_application`, the size is one that the application could have passed itself. */
    void (*choose_local_size)(const struct bt_device *device, const struct bt_routine *routine,
                              bool for_application, struct bt_range *range);

    /* A launch's payload is a header that this writes, and then the arguments of abi/kernel.h. */
    cl_int (*plan_launch)(const struct bt_launch_request *request, struct bt_launch_plan *plan,
                          void *header);
    size_t header_size; /* a multiple of BT_ARG_ALIGNMENT */
    const struct bt_work *launch, *checked_launch;
};
