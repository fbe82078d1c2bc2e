/* Runs a launch's work-groups, chunk by chunk. */
#pragma once

#include "devices/cpu/code/codegen.h"
#include "scheduler/pool/work.h"

#define BT_ANY_WORKER UINT32_MAX

/* The payload of a launch, whose units are work-groups. */
struct bt_kernel_run {
    struct bt_launch launch;
    const struct bt_code_variant *code;  /* loaded by the time that the command runs */
    struct bt_code_variant *specialised; /* optional: takes over, between chunks, once loaded */
    uint64_t stated_groups; /* how many the application counts: they may have been reshaped */
    atomic_uint printed;    /* starts at 0 */
    atomic_uint starter;    /* starts as BT_ANY_WORKER, or as 0 to keep the groups in order */
    _Alignas(BT_ARG_ALIGNMENT) char args[];
};

extern const struct bt_pool_work bt_cpu_launch;
