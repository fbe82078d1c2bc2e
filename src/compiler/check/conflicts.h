/* Which accesses may race. Most cannot, and need no check: nothing writes their object between the
 * same two barriers, or only atomics touch it. */
#pragma once

#include "compiler/check/access.h"

struct bt_conflicts {
    struct bt_list accesses; /* struct bt_checked_access, in the order given */
    struct bt_list starts;   /* the instructions that begin the intervals with any of those */
    bool has_sub_group_barriers;
};

/* In local memory, or in global memory. Where work-items may order their accesses by atomics, as
 * under a lock, none is listed: such an order is not followed.
 * Requires: an entry block with nothing but variables. */
struct bt_conflicts bt_find_conflicts(const struct bt_kernel *k, const struct bt_list *accesses,
                                      enum bt_address_space space);

/* Whether a pointer is in `space` whatever happens. */
bool bt_is_surely_in(LLVMValueRef pointer, enum bt_address_space space);
