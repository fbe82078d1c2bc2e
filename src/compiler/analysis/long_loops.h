/* Finds the loops that need a poll. */
#pragma once

#include "compiler/ir/ir.h"

/* Returns a block of each cycle, except of loops that are sure to end within `max_work`
 * instructions. */
struct bt_list bt_find_long_loops(LLVMValueRef function, uint64_t max_work);
