/* The work-group size, where the application leaves it open or the kernel cannot tell. */
#pragma once

#include "abi/kernel.h"
#include "util/common.h"

struct bt_group_request {
    const uint64_t *global_size; /* three sizes, none of them 0 */
    unsigned unit_count;
    bool may_be_short; /* the last group need not be full */
    bool shares_memory;
    bool loops;                        /* and cannot tell its groups */
    const struct bt_kernel_code *code; /* optional: any of the kernel's */
};

void bt_cpu_choose_group(const struct bt_group_request *request, uint32_t local_size[3]);

/* Improves on the application's size; false if it stays. */
bool bt_cpu_reshape_group(const struct bt_group_request *request, uint32_t local_size[3]);
