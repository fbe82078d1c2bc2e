#include "compiler/cpu/vectorise/division.h"

/* A double's quotient of 32-bit integers truncates to the exact one, as does a float's of 16-bit
 * ones. */
static LLVMValueRef divide_narrow(struct bt_widener *w, LLVMValueRef x, LLVMValueRef y,
                                  bool is_signed)
{
    LLVMBuilderRef b = w->b;
    LLVMContextRef context = LLVMGetBuilderContext(b);
    bool is_short = bt_scalar_bits(w, LLVMTypeOf(x)) <= 16;
    LLVMTypeRef real = bt_wide_type(w, is_short ? LLVMFloatTypeInContext(context)
                                                : LLVMDoubleTypeInContext(context));
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef quotient = LLVMBuildFDiv(b, LLVMBuildCast(b, to_real, x, real, ""),
                                          LLVMBuildCast(b, to_real, y, real, ""), "");
    return LLVMBuildCast(b, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(x), "");
}

/* The inverse is made smaller than four roundings can make up for, so an estimate is never too
 * large. The first is short by less than 2^15, and the second, of what is left, by at most 1. */
static LLVMValueRef divide_unsigned_64(struct bt_widener *w, LLVMValueRef x, LLVMValueRef y)
{
    LLVMBuilderRef b = w->b;
    LLVMTypeRef scalar = LLVMDoubleTypeInContext(LLVMGetBuilderContext(b));
    LLVMTypeRef real = bt_wide_type(w, scalar), whole = LLVMTypeOf(x);
    LLVMValueRef nearly_one = bt_splat(b, LLVMConstReal(scalar, 1 - 0x1p-50), w->lanes);
    LLVMValueRef inverse = LLVMBuildFDiv(b, nearly_one, LLVMBuildUIToFP(b, y, real, ""), "");
    LLVMValueRef quotient = LLVMConstNull(whole);
    for (int step = 0; step < 2; step++) {
        LLVMValueRef estimate = LLVMBuildFMul(b, LLVMBuildUIToFP(b, x, real, ""), inverse, "");
        estimate = LLVMBuildFPToUI(b, estimate, whole, "");
        quotient = LLVMBuildAdd(b, quotient, estimate, "");
        x = LLVMBuildSub(b, x, LLVMBuildMul(b, estimate, y, ""), "");
    }
    LLVMValueRef is_short = LLVMBuildICmp(b, LLVMIntUGE, x, y, "");
    return LLVMBuildAdd(b, quotient, LLVMBuildZExt(b, is_short, whole, ""), "");
}

/* `sign` is -1 or 0. */
static LLVMValueRef with_sign(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef sign)
{
    return LLVMBuildSub(b, LLVMBuildXor(b, value, sign, ""), sign, "");
}

static LLVMValueRef divide_signed_64(struct bt_widener *w, LLVMValueRef x, LLVMValueRef y)
{
    LLVMBuilderRef b = w->b;
    LLVMValueRef x_sign = LLVMBuildAShr(b, x, bt_int_like(x, 63), "");
    LLVMValueRef y_sign = LLVMBuildAShr(b, y, bt_int_like(y, 63), "");
    return with_sign(b, divide_unsigned_64(w, with_sign(b, x, x_sign), with_sign(b, y, y_sign)),
                     LLVMBuildXor(b, x_sign, y_sign, ""));
}

LLVMValueRef bt_divide_as_reals(struct bt_widener *w, LLVMValueRef inst)
{
    LLVMOpcode opcode = bt_opcode(inst);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMValueRef x = bt_vector_of(w, LLVMGetOperand(inst, 0));
    LLVMValueRef y = bt_vector_of(w, LLVMGetOperand(inst, 1));
    LLVMValueRef quotient;
    if (bt_scalar_bits(w, LLVMTypeOf(x)) <= 32)
        quotient = divide_narrow(w, x, y, is_signed);
    else
        quotient = (is_signed ? divide_signed_64 : divide_unsigned_64)(w, x, y);
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(w->b, x, LLVMBuildMul(w->b, quotient, y, ""), "");
}
