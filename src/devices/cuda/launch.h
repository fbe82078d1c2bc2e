/* A launch on a GPU: its code, and the grids that it is issued as. */
#pragma once

#include "devices/cuda/code.h"
#include "devices/cuda/work.h"

/* The header of its payload. Its units are groups of `launch.local_size`. */
struct bt_gpu_run {
    struct bt_code_variant *variant;     /* loaded by the time that the command is issued */
    struct bt_code_variant *specialised; /* optional: takes over, between steps, once loaded */
    uint64_t stated_groups; /* how many the application counts: they may have been reshaped */
    uint64_t groups;
    uint64_t new_until;   /* its kernel counts as new until then */
    bool stays_on_device; /* it writes nothing that the host reads without a copy */
    char *fault_text;
    struct bt_gpu_launch launch; /* last, since the arguments follow it */
};

extern const struct bt_gpu_work bt_gpu_launch_work;

cl_int bt_gpu_plan_launch(const struct bt_launch_request *request, struct bt_launch_plan *plan,
                          void *header);

/* The best code that the launch has by now. */
static inline struct bt_gpu_function *bt_gpu_function_of(const struct bt_gpu_run *run)
{
    const void *code = run->specialised ? bt_loaded(run->specialised) : NULL;
    return (struct bt_gpu_function *)(code ? code : bt_loaded(run->variant));
}

/* Counts the time that the launch has run towards generating better code for it. */
void bt_gpu_note_missed_time(const struct bt_gpu_run *run, uint64_t duration);
