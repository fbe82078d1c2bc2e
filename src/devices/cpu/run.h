/* Runs a launch's work-groups, chunk by chunk. */
#pragma once

#include "devices/cpu/checker.h"
#include "devices/cpu/code/codegen.h"
#include "scheduler/pool/work.h"

#define BT_ANY_WORKER UINT32_MAX

/* What the chunks of a launch write. */
struct bt_run_state {
    atomic_uint printed; /* starts at 0 */
    atomic_uint starter; /* starts as BT_ANY_WORKER, or as 0 */
    struct bt_check_state checks;
};

/* The payload of a launch, whose units are work-groups. */
struct bt_kernel_run {
    struct bt_launch launch;
    const struct bt_code_variant *code;  /* loaded by the time that the command runs */
    struct bt_code_variant *specialised; /* optional: takes over, between chunks, once loaded */
    uint64_t stated_groups; /* how many the application counts: they may have been reshaped */
    struct bt_run_state state;
    bool keeps_order; /* of its groups */
    _Alignas(BT_ARG_ALIGNMENT) char args[];
};

extern const struct bt_pool_work bt_cpu_launch, bt_cpu_checked_launch;

/* Runs a chunk as that does, but with another's `state`, and so leaves the payload as it is. */
cl_int bt_cpu_run_groups(const struct bt_kernel_run *run, struct bt_run_state *state,
                         struct bt_chunk *chunk);
