#include "compiler/cpu/vectorise/checks.h"

#include "compiler/check/marker.h"

static bool is_steady(const struct bt_widener *w, LLVMValueRef value)
{
    struct bt_shape shape = bt_shape_of(w->shapes, value);
    return shape.certainty != BT_VARYING && shape.stride == 0;
}

/* One comparison serves for both ends of the vector. NULL if the operands are not of that kind. */
static LLVMValueRef all_are_below(struct bt_widener *w, LLVMValueRef offset, LLVMValueRef limit)
{
    LLVMBuilderRef b = w->b;
    LLVMTypeRef type = LLVMTypeOf(offset);
    struct bt_shape shape = bt_shape_of(w->shapes, offset);
    uint64_t span = (uint64_t)(shape.stride < 0 ? -shape.stride : shape.stride) * (w->lanes - 1);
    if (shape.certainty == BT_VARYING || !is_steady(w, limit) ||
        !bt_is_kind(type, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(type) > 64 ||
        span >> (LLVMGetIntTypeWidth(type) - 1))
        return NULL;

    LLVMValueRef lowest =
        bt_value_in_lane(w, offset, bt_i64(b, shape.stride < 0 ? w->lanes - 1 : 0));
    LLVMValueRef room = bt_intrinsic(b, "llvm.usub.sat", BT_TYPES(type),
                                     BT_VALUES(bt_base_of(w, limit), bt_int_like(limit, span)));
    LLVMValueRef guard = bt_and(b, bt_wide_of(w, offset)->guard, bt_wide_of(w, limit)->guard);
    return bt_and(b, guard, LLVMBuildICmp(b, LLVMIntULT, lowest, room, ""));
}

/* A scalar bit that is set only if the condition holds in every lane; or NULL. */
static LLVMValueRef surely_holds(struct bt_widener *w, LLVMValueRef condition)
{
    LLVMValueRef answer = NULL;
    if (bt_is_uniform(w->shapes, condition))
        return bt_base_of(w, condition);
    if (LLVMIsAICmpInst(condition)) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
        unsigned lower = predicate == LLVMIntUGT;
        if (predicate == LLVMIntULT || predicate == LLVMIntUGT)
            answer = all_are_below(w, LLVMGetOperand(condition, lower),
                                   LLVMGetOperand(condition, !lower));
    } else if (bt_opcode(condition) == LLVMAnd ||
               (LLVMIsASelectInst(condition) && LLVMIsNull(LLVMGetOperand(condition, 2)))) {
        LLVMValueRef first = surely_holds(w, LLVMGetOperand(condition, 0));
        LLVMValueRef second = first ? surely_holds(w, LLVMGetOperand(condition, 1)) : NULL;
        answer = second ? bt_and(w->b, first, second) : NULL;
    }
    if (!answer && is_steady(w, condition))
        answer = bt_and(w->b, bt_wide_of(w, condition)->guard, bt_base_of(w, condition));
    return answer;
}

static void report_lane(struct bt_widener *w, LLVMValueRef check, LLVMValueRef failing)
{
    LLVMBuilderRef b = w->b;
    LLVMValueRef bits = bt_mask_bits(w, failing), no = LLVMConstNull(bt_int_type(b, 1));
    LLVMValueRef lane = LLVMBuildZExt(
        b, bt_intrinsic(b, "llvm.cttz", BT_TYPES(LLVMTypeOf(bits)), BT_VALUES(bits, no)),
        bt_int_type(b, 64), "");
    LLVMValueRef operands[BT_CHECK_FAULT + BT_FAULT_WORDS] = {[BT_CHECK_HOLDS] = no};
    for (unsigned i = BT_CHECK_HOLDS + 1; i < BT_COUNT(operands); i++) {
        LLVMValueRef operand = LLVMGetOperand(check, i);
        operands[i] = bt_shape_of(w->shapes, operand).certainty == BT_PROVEN
                          ? bt_value_in_lane(w, operand, lane)
                          : LLVMBuildExtractElement(b, bt_vector_of(w, operand), lane, "");
    }
    bt_call(b, LLVMGetCalledValue(check), operands, BT_COUNT(operands));
    LLVMBuildUnreachable(b);
}

/* Leaves the builder in the other side of the branch. */
static void go_on_if(LLVMBuilderRef b, LLVMValueRef condition, LLVMBasicBlockRef rest)
{
    LLVMBasicBlockRef otherwise = bt_new_block(b, "");
    bt_expect(LLVMBuildCondBr(b, LLVMBuildFreeze(b, condition, ""), rest, otherwise), true);
    LLVMPositionBuilderAtEnd(b, otherwise);
}

void bt_widen_check(struct bt_widener *w, LLVMValueRef check)
{
    LLVMBuilderRef b = w->b;
    LLVMValueRef condition = LLVMGetOperand(check, BT_CHECK_HOLDS), failing = w->mask;
    LLVMValueRef is_sure = surely_holds(w, condition);
    LLVMBasicBlockRef rest = bt_new_block(b, "");
    if (is_sure)
        go_on_if(b, is_sure, rest);
    if (!bt_is_uniform(w->shapes, condition)) {
        LLVMValueRef holds = LLVMBuildFreeze(b, bt_vector_of(w, condition), "");
        failing = bt_and(b, w->mask, LLVMBuildNot(b, holds, ""));
        go_on_if(b, LLVMBuildNot(b, bt_any(w, failing), ""), rest);
    }
    report_lane(w, check, failing);
    LLVMPositionBuilderAtEnd(b, rest);
}
