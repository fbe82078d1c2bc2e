/* Kernels, as the layers above hand them to a device. */
#pragma once

#include "abi/kernel.h"
#include "scheduler/pool/work.h"
#include "util/buffer.h"

/* One variant of a kernel's machine code, from before it is generated until it is unloaded. */
struct bt_code {
    _Atomic(const struct bt_kernel_code *) entry; /* NULL until it is loaded */
    struct bt_library {
        void *handle;
        struct bt_span mapping; /* where the code lies instead, if it has no handle */
    } library;

    /* Launches that could have used this code, had it been there, add up their time. The one that
     * finds it worth generating calls `on_hot`, on a worker, and nobody does again. */
    _Atomic uint64_t missed_nanoseconds;
    void (*on_hot)(struct bt_code *code);
    bool gains_little; /* the code that it would replace knows the group size too */
};

#define BT_ANY_WORKER UINT32_MAX

/* The payload of a launch, whose units are work-groups. The device fills in `launch.print`. */
struct bt_kernel_run {
    struct bt_launch launch;
    const struct bt_code *code;  /* loaded by the time that the command runs */
    struct bt_code *specialised; /* optional: takes over, between chunks, once it is loaded */
    uint64_t stated_groups;      /* how many the application counts: they may have been reshaped */
    atomic_uint printed;         /* starts at 0 */
    atomic_uint starter;         /* starts as BT_ANY_WORKER, or as 0 to keep the groups in order */
    _Alignas(BT_ARG_ALIGNMENT) char args[];
};

/* What the choice of a work-group size depends on. */
struct bt_group_request {
    const uint64_t *global_size; /* three sizes, none of them 0 */
    unsigned unit_count;
    bool may_be_short; /* the last group need not be full */
    bool shares_memory;
    const struct bt_kernel_code *code; /* optional: any of the kernel's */
};

struct bt_kernel_ops {
    /* Tells apart the processors that need different code. */
    struct bt_span (*identify)(void);

    /* `path` may name a file that starts with the bytes of `object`. On failure, `log` says why. */
    bool (*load)(struct bt_code *code, struct bt_span object, const char *path,
                 struct bt_buffer *log);
    void (*unload)(struct bt_code *code);

    /* Gives program-scope variables their values. It needs BT_KERNEL_STACK_SIZE of the caller's
     * stack, and returns false if memory ran out. */
    bool (*initialise)(const struct bt_code *initialiser, void *program_data, size_t size);

    void (*choose_group)(const struct bt_group_request *request, uint32_t local_size[3]);

    /* Improves on the application's size, for a kernel that cannot tell; false if it stays. */
    bool (*reshape_group)(const struct bt_group_request *request, uint32_t local_size[3]);

    const struct bt_work *launch;
};
