/* The message for a fault that checked code has found, on any device. */
#pragma once

#include "abi/check.h"

/* The notes of a struct bt_kernel_fault, where the host can read them. */
struct bt_fault_notes {
    const char *kernel, *place, *object;

    /* Of a race. */
    const char *other_place;
    uint64_t other_id[3];
};

/* Returns one line without its end, for the caller to free; or NULL if memory ran out. */
char *bt_describe_fault(const struct bt_kernel_fault *fault, const struct bt_fault_notes *notes);
