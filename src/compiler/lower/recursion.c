#include "compiler/lower/recursion.h"

#include "compiler/lower/subroutines.h"

static void guard(struct bt_kernel *k, LLVMValueRef call)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef operands[] = {[BT_GUARD_DEPTH] = LLVMGetOperand(call, BT_ITEM_DEPTH),
                               [BT_GUARD_STACK_START] = LLVMGetOperand(call, BT_ITEM_STACK_START),
                               [BT_GUARD_LAUNCH] = LLVMGetOperand(call, BT_PARAM_LAUNCH),
                               [BT_GUARD_STOP] = LLVMGetOperand(call, BT_PARAM_STOP)};
    LLVMPositionBuilderBefore(b, call);
    bt_call_marker(b, BT_RECURSION_GUARD, operands, BT_COUNT(operands));
    LLVMSetOperand(call, BT_ITEM_DEPTH,
                   LLVMBuildAdd(b, operands[BT_GUARD_DEPTH], bt_i64(b, 1), ""));
}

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

static void expand(struct bt_kernel *k, const struct bt_stack_guard *target, LLVMValueRef marker,
                   uint64_t largest_frame)
{
    LLVMBuilderRef b = k->b;
    LLVMPositionBuilderBefore(b, marker);
    LLVMBasicBlockRef rest = bt_open_gap(b, marker), overflow = bt_new_block(b, "overflow");
    LLVMValueRef has_room = target->has_room(k, marker, largest_frame);
    LLVMValueRef is_shallow = LLVMBuildICmp(b, LLVMIntULT, LLVMGetOperand(marker, BT_GUARD_DEPTH),
                                            bt_i64(b, BT_MAX_CALL_DEPTH), "");
    bt_expect(LLVMBuildCondBr(b, LLVMBuildAnd(b, has_room, is_shallow, ""), rest, overflow), true);

    LLVMPositionBuilderAtEnd(b, overflow);
    target->overflow(k, marker);
    LLVMBuildUnreachable(b);
    LLVMInstructionEraseFromParent(marker);
}

void bt_expand_recursion_guards(struct bt_kernel *k, const struct bt_stack_guard *target)
{
    uint64_t largest_frame = 0;
    BT_FOR_FUNCTIONS (function, k->module)
        if (bt_is_recursive(function))
            largest_frame = BT_MAX(largest_frame, bt_frame_size(function));

    LLVMValueRef marker = LLVMGetNamedFunction(k->module, BT_RECURSION_GUARD);
    struct bt_list calls = marker ? bt_calls_of(marker) : (struct bt_list){0};
    BT_FOR_EACH (LLVMValueRef, call, calls)
        expand(k, target, call, largest_frame);
}
