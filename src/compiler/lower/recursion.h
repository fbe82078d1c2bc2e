/* Lets endless recursion fail the launch before it leaves the stack.
 *
 *   before:  f(depth, ...)
 *   after:   if (depth > limit || no room for a frame) overflow;
 *            f(depth + 1, ...)
 *
 * A tail call becomes a loop, which needs no stack. The depth is what ends that.
 */
#pragma once

#include "compiler/lower/kernel.h"

/* A pass, which leaves a marker for each test. Requires: bt_pass_item_parameters(). */
void bt_guard_recursion(struct bt_kernel *k);

/* The item function's parameters that a marker has as its operands. */
enum { BT_GUARD_DEPTH, BT_GUARD_STACK_START, BT_GUARD_LAUNCH, BT_GUARD_STOP };

/* A target's part of the test. Each builds code for a marker. */
struct bt_stack_guard {
    LLVMValueRef (*has_room)(struct bt_kernel *k, LLVMValueRef marker, uint64_t largest_frame);
    void (*overflow)(struct bt_kernel *k, LLVMValueRef marker); /* does not return */
};

/* Requires: frames of their final size. */
void bt_expand_recursion_guards(struct bt_kernel *k, const struct bt_stack_guard *target);
