#include "compiler/cpu/analysis/strides.h"

#include "compiler/ir/debug_options.h"

/* Room for LLVM's way of writing (long)(int)x, which shifts left by 32 and back; and little enough
 * that sums and spans cannot overflow. */
static const int64_t max_stride = (int64_t)1 << 44;

/* An index into a small buffer is below 2^30 in size. The first lane's, which may be inactive and
 * hold anything, is then right as a signed 32-bit number if it is no further away than this. */
static const uint64_t max_narrow_span = 1 << 30;

static const struct bt_stride_rule no_rule = {.shape.certainty = BT_VARYING};

/* An instruction's operands, of which exactly one has a stride other than zero. */
struct operands {
    unsigned moving;
    int64_t stride;
    uint64_t span;         /* between the first lane and the last */
    LLVMValueRef constant; /* the other operand, if it is one */
    bool steady_is_uniform;
};

static struct bt_stride_rule proven(int64_t stride)
{
    return (struct bt_stride_rule){.shape.stride = stride};
}

static struct bt_stride_rule checked(const struct operands *in, int64_t stride,
                                     enum bt_stride_check check, bool is_signed)
{
    return (struct bt_stride_rule){{BT_LIKELY, stride}, check, in->moving, is_signed};
}

/* For a rule that holds only while a vector stays within one period of `period` values. */
static struct bt_stride_rule within_period(const struct operands *in, uint64_t period,
                                           struct bt_stride_rule rule)
{
    if (in->constant && period <= in->span)
        return no_rule;
    rule.shape.certainty = in->constant && period / 4 > in->span ? BT_LIKELY : BT_POSSIBLE;
    return rule;
}

static uint64_t constant_bits(const struct operands *in)
{
    return in->constant ? (uint64_t)LLVMConstIntGetSExtValue(in->constant) : 0;
}

/* 2 to the number of low zero bits; of 0, as large as can be. */
static uint64_t period_of_zeros(uint64_t bits)
{
    return bits ? bits & -bits : UINT64_MAX;
}

static bool scale_within_bounds(int64_t stride, int64_t factor, int64_t *product)
{
    return !__builtin_mul_overflow(stride, factor, product) && *product >= -max_stride &&
           *product <= max_stride;
}

static struct bt_stride_rule scale(const struct operands *in, int64_t factor)
{
    int64_t stride;
    return scale_within_bounds(in->stride, factor, &stride) ? proven(stride) : no_rule;
}

static struct bt_stride_rule shift_right(const struct operands *in, bool is_signed)
{
    uint64_t divisor = (uint64_t)1 << (constant_bits(in) & 63);
    if (in->constant && divisor <= (uint64_t)INT64_MAX && in->stride % (int64_t)divisor == 0)
        return checked(in, in->stride / (int64_t)divisor, BT_CHECK_NO_WRAP, is_signed);
    return within_period(in, divisor, checked(in, 0, BT_CHECK_SAME_RESULT, is_signed));
}

static struct bt_stride_rule divide(const struct operands *in, bool remainder, bool is_signed)
{
    /* A divisor that is only probably steady may be zero in the first lane. */
    if (!in->steady_is_uniform)
        return no_rule;
    return within_period(in, constant_bits(in),
                         remainder ? checked(in, in->stride, BT_CHECK_SAME_QUOTIENT, is_signed)
                                   : checked(in, 0, BT_CHECK_SAME_RESULT, is_signed));
}

static struct bt_stride_rule bitwise(const struct operands *in, LLVMOpcode opcode)
{
    uint64_t bits = constant_bits(in);
    if (opcode == LLVMAnd && (!in->constant || bits & 1))
        return within_period(in, period_of_zeros(~bits),
                             checked(in, in->stride, BT_CHECK_UNDER_ONES, false));
    return within_period(
        in, period_of_zeros(bits),
        checked(in, opcode == LLVMAnd ? 0 : in->stride, BT_CHECK_UNDER_ZEROS, false));
}

static struct bt_stride_rule compare(const struct operands *in, LLVMIntPredicate predicate)
{
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
        return checked(in, 0, BT_CHECK_NEVER_EQUAL, false);
    return checked(in, 0, BT_CHECK_SAME_RESULT, predicate >= LLVMIntSGT);
}

static struct bt_stride_rule bound(const struct operands *in, LLVMValueRef call)
{
    bool is_signed = !bt_calls(call, "llvm.u");
    if (bt_calls(call, "llvm.smin.") || bt_calls(call, "llvm.umin."))
        return checked(in, in->stride, BT_CHECK_AT_MOST, is_signed);
    if (bt_calls(call, "llvm.smax.") || bt_calls(call, "llvm.umax.") || bt_calls(call, "llvm.abs."))
        return checked(in, in->stride, BT_CHECK_AT_LEAST, is_signed);
    /* LLVM's way of writing max(x - 1, 0). */
    if (bt_calls(call, "llvm.usub.sat.") && in->moving == 0)
        return checked(in, in->stride, BT_CHECK_NO_BORROW, false);
    return no_rule;
}

static struct bt_stride_rule rule_for_one_moving(const struct operands *in, LLVMValueRef inst)
{
    LLVMOpcode opcode = bt_opcode(inst);
    switch (opcode) {
    case LLVMSExt: return checked(in, in->stride, BT_CHECK_NO_WRAP, true);
    case LLVMZExt: return checked(in, in->stride, BT_CHECK_NO_WRAP, LLVMGetNNeg(inst));
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        if (opcode == LLVMXor && constant_bits(in) == UINT64_MAX)
            return proven(-in->stride);
        return bitwise(in, opcode);
    case LLVMMul:
        if (in->constant)
            return scale(in, (int64_t)constant_bits(in));
        return within_period(in, 0, checked(in, in->stride, BT_CHECK_FACTOR_OF_ONE, false));
    case LLVMICmp: return compare(in, LLVMGetICmpPredicate(inst));
    case LLVMCall: return bound(in, inst);
    default: break;
    }
    if (in->moving != 0)
        return no_rule;
    switch (opcode) {
    case LLVMShl:
        if (!in->constant || constant_bits(in) > 62)
            return no_rule;
        return scale(in, (int64_t)1 << constant_bits(in));
    case LLVMLShr:
    case LLVMAShr: return shift_right(in, opcode == LLVMAShr);
    case LLVMUDiv:
    case LLVMSDiv: return divide(in, false, opcode == LLVMSDiv);
    case LLVMURem:
    case LLVMSRem: return divide(in, true, opcode == LLVMSRem);
    default: return no_rule;
    }
}

static int64_t stride_of(const struct bt_shapes *shapes, LLVMValueRef inst, unsigned index)
{
    return bt_shape_of(shapes, LLVMGetOperand(inst, index)).stride;
}

/* The distance between the first lane and the last. */
static uint64_t span_of(const struct bt_shapes *shapes, int64_t stride)
{
    return (uint64_t)(stride < 0 ? -stride : stride) * (shapes->options.lanes - 1);
}

static bool is_word(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) <= 64;
}

/* Of an integer or a pointer. */
static unsigned bits_of(LLVMValueRef value)
{
    return is_word(LLVMTypeOf(value)) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 64;
}

static struct bt_stride_rule rule_for_nonlinear(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    unsigned count = bt_operand_count(inst), moving_count = 0;
    struct operands in = {0};
    for (unsigned i = 0; i < count; i++) {
        if (stride_of(shapes, inst, i) != 0) {
            in.moving = i;
            moving_count++;
        }
    }
    if (moving_count == 0)
        return bt_is_speculatable(inst) && !bt_touches_memory(inst) ? proven(0) : no_rule;
    if (moving_count > 1 || count > 2 || !is_word(LLVMTypeOf(LLVMGetOperand(inst, in.moving))))
        return no_rule;

    in.stride = stride_of(shapes, inst, in.moving);
    in.span = span_of(shapes, in.stride);
    if (count == 2) {
        in.constant = LLVMIsAConstantInt(LLVMGetOperand(inst, 1 - in.moving));
        in.steady_is_uniform = bt_is_uniform(shapes, LLVMGetOperand(inst, 1 - in.moving));
    }
    /* The checks compare the first lane with the last, so the lanes must not go right round. */
    if (in.span >> (bits_of(LLVMGetOperand(inst, in.moving)) - 1))
        return no_rule;
    return rule_for_one_moving(&in, inst);
}

static struct bt_stride_rule rule_for_select(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    int64_t if_true = stride_of(shapes, inst, 1), if_false = stride_of(shapes, inst, 2);
    if (stride_of(shapes, inst, 0) != 0)
        return no_rule;
    if (if_true == if_false)
        return proven(if_true);
    unsigned moving = if_true != 0 && if_true >= if_false ? 1 : if_false != 0 ? 2 : 1;
    bool at_border = !bt_is_uniform(shapes, LLVMGetOperand(inst, 0)) && !(if_true && if_false);
    return (struct bt_stride_rule){
        {at_border ? BT_LIKELY : BT_POSSIBLE, stride_of(shapes, inst, moving)},
        BT_CHECK_MOVING_SELECTED,
        moving,
        false};
}

LLVMValueRef bt_gep_operand(const struct bt_shapes *shapes, LLVMValueRef gep, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(gep, index);
    bool is_small = shapes->options.small_buffers || bt_space_of(gep) == BT_LOCAL ||
                    bt_space_of(gep) == BT_PRIVATE;
    bool is_extended = bt_opcode(operand) == LLVMSExt || bt_opcode(operand) == LLVMZExt;
    if (is_small && is_extended && LLVMIsInBounds(gep) && !bt_is_uniform(shapes, operand) &&
        bits_of(LLVMGetOperand(operand, 0)) == 32 && !bt_is_skipped("narrow-indices"))
        return LLVMGetOperand(operand, 0);
    return operand;
}

static struct bt_stride_rule rule_for_gep(const struct bt_shapes *shapes, LLVMValueRef gep)
{
    struct bt_shape sum = bt_shape_of(shapes, LLVMGetOperand(gep, 0));
    for (unsigned i = 1; i < bt_operand_count(gep); i++) {
        LLVMValueRef operand = bt_gep_operand(shapes, gep, i);
        struct bt_shape index = bt_shape_of(shapes, operand);
        if (operand != LLVMGetOperand(gep, i) && span_of(shapes, index.stride) > max_narrow_span)
            return no_rule;
        bool is_field;
        int64_t bytes;
        if (!scale_within_bounds(index.stride, bt_gep_scale(gep, i, &is_field), &bytes) ||
            (bytes != 0 && bits_of(LLVMGetOperand(gep, i)) != 64))
            return no_rule;
        sum.certainty = BT_MAX(sum.certainty, index.certainty);
        sum.stride += bytes;
    }
    return (struct bt_stride_rule){.shape = sum};
}

/* As if the operands' strides were certain. */
static struct bt_stride_rule rule_for_arithmetic(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    switch (bt_opcode(inst)) {
    case LLVMOr:
        if (!LLVMGetIsDisjoint(inst))
            return rule_for_nonlinear(shapes, inst);
        /* fall through */
    case LLVMAdd: return proven(stride_of(shapes, inst, 0) + stride_of(shapes, inst, 1));
    case LLVMSub: return proven(stride_of(shapes, inst, 0) - stride_of(shapes, inst, 1));
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMAddrSpaceCast:
    case LLVMPtrToInt: return proven(stride_of(shapes, inst, 0));
    case LLVMIntToPtr:
        return bits_of(LLVMGetOperand(inst, 0)) == 64 ? proven(stride_of(shapes, inst, 0))
                                                      : no_rule;
    case LLVMSelect: return rule_for_select(shapes, inst);
    default: return rule_for_nonlinear(shapes, inst);
    }
}

struct bt_stride_rule bt_stride_rule(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    if (!is_word(LLVMTypeOf(inst)) && !bt_is_kind(LLVMTypeOf(inst), LLVMPointerTypeKind))
        return no_rule;

    struct bt_stride_rule rule;
    if (LLVMIsAGetElementPtrInst(inst)) {
        rule = rule_for_gep(shapes, inst);
    } else {
        enum bt_certainty given = BT_PROVEN;
        for (unsigned i = 0; i < bt_operand_count(inst); i++)
            given = BT_MAX(given, bt_shape_of(shapes, LLVMGetOperand(inst, i)).certainty);
        rule = given == BT_VARYING ? no_rule : rule_for_arithmetic(shapes, inst);
        rule.shape.certainty = BT_MAX(rule.shape.certainty, given);
    }
    if (rule.shape.certainty != BT_PROVEN && bt_is_skipped("guards"))
        return no_rule;
    if (rule.shape.certainty == BT_VARYING || rule.shape.stride < -max_stride ||
        rule.shape.stride > max_stride)
        return no_rule;
    return rule;
}
