/* Lets endless recursion fail the launch before it leaves the stack.
 *
 *   before:  f(depth, ...)
 *   after:   if (depth > limit || stack pointer < start + a frame) launch->overflow(launch);
 *            f(depth + 1, ...)
 *
 * A tail call becomes a loop, which needs no stack. The depth is what ends that.
 */
#include "compiler/cpu/prepare/passes.h"
#include "compiler/lower/subroutines.h"

enum { DEPTH, STACK_START, LAUNCH }; /* a guard's operands */

static void guard(struct bt_kernel *k, LLVMValueRef call)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef operands[] = {[DEPTH] = LLVMGetOperand(call, BT_ITEM_DEPTH),
                               [STACK_START] = LLVMGetOperand(call, BT_ITEM_STACK_START),
                               [LAUNCH] = LLVMGetOperand(call, BT_PARAM_LAUNCH)};
    LLVMPositionBuilderBefore(b, call);
    bt_call_marker(b, BT_RECURSION_GUARD, operands, BT_COUNT(operands));
    LLVMSetOperand(call, BT_ITEM_DEPTH, LLVMBuildAdd(b, operands[DEPTH], bt_i64(b, 1), ""));
}

/* Requires: bt_pass_item_parameters(). */
void bt_guard_recursion(struct bt_kernel *k)
{
    struct bt_list recursive = {0};
    BT_FOR_FUNCTIONS (function, k->module)
        if (bt_is_recursive(function))
            bt_list_add(&recursive, function);
    k->recurses = recursive.count > 0;
    BT_FOR_EACH (LLVMValueRef, function, recursive) {
        struct bt_list calls = bt_calls_of(function);
        BT_FOR_EACH (LLVMValueRef, call, calls)
            guard(k, call);
    }
    BT_FOR_EACH (LLVMValueRef, function, recursive)
        bt_run_function_passes(k->machine, function, "tailcallelim");
}

static void lower(struct bt_kernel *k, LLVMValueRef call, uint64_t largest_frame)
{
    LLVMBuilderRef b = k->b;
    LLVMTypeRef pointer = bt_pointer_type(b, BT_PRIVATE);
    LLVMValueRef launch = LLVMGetOperand(call, LAUNCH);
    LLVMPositionBuilderBefore(b, call);
    LLVMBasicBlockRef rest = bt_open_gap(b, call), overflow = bt_new_block(b, "overflow");
    LLVMValueRef lowest =
        LLVMBuildAdd(b, LLVMGetOperand(call, STACK_START), bt_i64(b, largest_frame), "");
    LLVMValueRef fits = LLVMBuildAnd(
        b, LLVMBuildICmp(b, LLVMIntUGE, bt_stack_pointer(b), lowest, ""),
        LLVMBuildICmp(b, LLVMIntULT, LLVMGetOperand(call, DEPTH), bt_i64(b, BT_MAX_CALL_DEPTH), ""),
        "");
    bt_expect(LLVMBuildCondBr(b, fits, rest, overflow), true);

    LLVMPositionBuilderAtEnd(b, overflow);
    LLVMValueRef field = bt_offset(b, launch, bt_i64(b, offsetof(struct bt_launch, overflow)));
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), NULL, 0, false);
    LLVMBuildCall2(b, type, bt_load(b, pointer, field, 8), NULL, 0, "");
    LLVMBuildUnreachable(b);
    LLVMInstructionEraseFromParent(call);
}

/* Requires: all vector forms made. */
void bt_lower_recursion_guards(struct bt_kernel *k)
{
    uint64_t largest_frame = 0;
    BT_FOR_FUNCTIONS (function, k->module)
        if (bt_is_recursive(function))
            largest_frame = BT_MAX(largest_frame, bt_frame_size(function));

    LLVMValueRef marker = LLVMGetNamedFunction(k->module, BT_RECURSION_GUARD);
    struct bt_list calls = marker ? bt_calls_of(marker) : (struct bt_list){0};
    BT_FOR_EACH (LLVMValueRef, call, calls)
        lower(k, call, largest_frame);
}
