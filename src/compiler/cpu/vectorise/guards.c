#include "compiler/cpu/vectorise/guards.h"

#include "compiler/cpu/analysis/strides.h"

/* The first lane may be inactive, and then its poison flags need not hold. */
static LLVMValueRef run_on(struct bt_widener *w, LLVMValueRef inst, const LLVMValueRef *operands,
                           bool in_active_lane)
{
    if (bt_opcode(inst) == LLVMOr && LLVMGetIsDisjoint(inst))
        return LLVMBuildAdd(w->b, operands[0], operands[1], "");
    if (bt_opcode(inst) == LLVMZExt && LLVMGetNNeg(inst))
        return LLVMBuildSExt(w->b, operands[0], LLVMTypeOf(inst), "");
    LLVMValueRef copy = bt_copy_with(w, inst, LLVMTypeOf(inst), operands);
    if (!in_active_lane)
        bt_drop_poison_flags(copy);
    return copy;
}

struct range {
    LLVMValueRef first, last, low, high;
    bool is_signed;
};

static LLVMValueRef at_most(LLVMBuilderRef b, const struct range *range, LLVMValueRef a,
                            LLVMValueRef c)
{
    return LLVMBuildICmp(b, range->is_signed ? LLVMIntSLE : LLVMIntULE, a, c, "");
}

/* Whether all bits that differ between lanes are among the low zero bits of `bits`. */
static LLVMValueRef moves_under_zeros(LLVMBuilderRef b, const struct range *range,
                                      LLVMValueRef bits)
{
    LLVMValueRef below = LLVMBuildAdd(b, bits, bt_int_like(bits, -1), "");
    LLVMValueRef low_zeros = LLVMBuildAnd(b, below, LLVMBuildNot(b, bits, ""), "");
    return at_most(b, range, LLVMBuildXor(b, range->first, range->last, ""), low_zeros);
}

static LLVMValueRef equal(LLVMBuilderRef b, LLVMValueRef a, LLVMValueRef c)
{
    return LLVMBuildICmp(b, LLVMIntEQ, a, c, "");
}

static LLVMValueRef check_range(struct bt_widener *w, LLVMValueRef inst,
                                const struct bt_stride_rule *rule, LLVMValueRef *operands,
                                LLVMValueRef base)
{
    LLVMBuilderRef b = w->b;
    LLVMValueRef moving = LLVMGetOperand(inst, rule->moving), first = operands[rule->moving];
    LLVMValueRef last = bt_value_in_lane(w, moving, bt_i64(b, w->lanes - 1));
    bool rises = bt_shape_of(w->shapes, moving).stride > 0;
    struct range range = {first, last, rises ? first : last, rises ? last : first, rule->is_signed};
    LLVMValueRef no_wrap = at_most(b, &range, range.low, range.high);
    if (rule->check == BT_CHECK_NO_WRAP)
        return no_wrap;

    LLVMValueRef steady =
        bt_calls(inst, "llvm.abs.") ? bt_int_like(first, 0) : operands[1 - rule->moving];
    switch (rule->check) {
    case BT_CHECK_NO_BORROW:
    case BT_CHECK_AT_LEAST: return bt_and(b, no_wrap, at_most(b, &range, steady, range.low));
    case BT_CHECK_AT_MOST: return bt_and(b, no_wrap, at_most(b, &range, range.high, steady));
    case BT_CHECK_UNDER_ONES: return moves_under_zeros(b, &range, LLVMBuildNot(b, steady, ""));
    case BT_CHECK_UNDER_ZEROS: return moves_under_zeros(b, &range, steady);
    case BT_CHECK_FACTOR_OF_ONE: return equal(b, steady, bt_int_like(steady, 1));
    case BT_CHECK_NEVER_EQUAL:
        return LLVMBuildICmp(b, LLVMIntUGT, LLVMBuildSub(b, steady, range.low, ""),
                             LLVMBuildSub(b, range.high, range.low, ""), "");
    default: break;
    }
    operands[rule->moving] = last;
    LLVMValueRef in_last = run_on(w, inst, operands, false);
    if (rule->check == BT_CHECK_SAME_QUOTIENT)
        in_last = LLVMBuildSub(b, in_last, LLVMBuildSub(b, last, first, ""), "");
    return bt_and(b, no_wrap, equal(b, base, in_last));
}

void bt_widen_stride(struct bt_widener *w, LLVMValueRef inst)
{
    struct bt_stride_rule rule = bt_stride_rule(w->shapes, inst);
    struct bt_wide *wide = bt_wide_of(w, inst);
    unsigned count = bt_operand_count(inst);
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i), source = operand;
        if (LLVMIsAGetElementPtrInst(inst))
            source = bt_gep_operand(w->shapes, inst, i);
        operands[i] = bt_base_of(w, source);
        if (source != operand)
            operands[i] = LLVMBuildSExt(w->b, operands[i], LLVMTypeOf(operand), "");
        wide->guard = bt_and(w->b, wide->guard, bt_wide_of(w, source)->guard);
    }

    /* Where the check holds, these hand their moving operand on unchanged. */
    bool passes_on = rule.check == BT_CHECK_AT_LEAST || rule.check == BT_CHECK_AT_MOST ||
                     rule.check == BT_CHECK_FACTOR_OF_ONE || rule.check == BT_CHECK_MOVING_SELECTED;
    bool is_true_value = !w->mask && !wide->guard && !bt_map_get(&w->possible_poison, inst);
    wide->base = passes_on ? operands[rule.moving] : run_on(w, inst, operands, is_true_value);

    LLVMValueRef check = NULL;
    if (rule.check == BT_CHECK_MOVING_SELECTED)
        check = rule.moving == 1 ? operands[0] : LLVMBuildNot(w->b, operands[0], "");
    else if (rule.check != BT_CHECK_NOTHING)
        check = check_range(w, inst, &rule, operands, wide->base);
    wide->guard = bt_and(w->b, wide->guard, check);
}
