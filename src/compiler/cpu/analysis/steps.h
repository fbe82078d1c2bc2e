/* How values move from one round of a loop to the next, as far as that is plain to see.
 * A loop of NULL is the whole function, in which nothing moves. */
#pragma once

#include "compiler/analysis/flow.h"

enum { BT_MAX_ADDRESS_DEPTH = 16 }; /* of the calculation that is followed */

bool bt_is_in_loop(const struct bt_flow *flow, const struct bt_flow_node *loop, LLVMValueRef value);

/* Whether a copy of it may run anywhere, with any operands. */
bool bt_may_recompute(LLVMValueRef inst);

/* The instruction that adds the same to a phi of the loop in each round, or NULL. */
LLVMValueRef bt_increment_of(const struct bt_flow *flow, const struct bt_flow_node *loop,
                             LLVMValueRef phi);

/* Whether an address may skip a cache line or more in each round. */
bool bt_takes_long_steps(const struct bt_flow *flow, const struct bt_flow_node *loop,
                         LLVMValueRef address);
