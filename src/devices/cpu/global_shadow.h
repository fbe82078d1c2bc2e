/* Who has touched each byte of global memory in a launch, for finding races between any two of its
 * work-items. All workers share it. */
#pragma once

#include "abi/check.h"

#include <CL/cl.h>

struct bt_global_shadow;

/* NULL if memory ran out. */
struct bt_global_shadow *bt_global_shadow_new(void);
void bt_global_shadow_free(struct bt_global_shadow *shadow);

/* `launch` tells apart those that run at the same time, and `interval` the times between a group's
 * barriers. Returns CL_KERNEL_FAULT_EXT for a race, whose other access is then in `access`. */
cl_int bt_global_shadow_note(struct bt_global_shadow *shadow, const void *launch, uint32_t interval,
                             struct bt_global_access *access);
