#include "compiler/cpu/x86/half_conversions.h"

enum {
    HALF_SIGN = 0x8000,
    HALF_MIN_NORMAL = 0x400,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_ONE_HALF = 0x3f000000, /* whose last place is worth as much as a denormal half's */
    SPARE_BITS = 13,             /* of a float's mantissa */
    REBIAS = (127 - 15) << 23,   /* what separates the two exponent fields */
};

static LLVMValueRef apply(LLVMBuilderRef b, LLVMOpcode opcode, LLVMValueRef x, int64_t constant)
{
    return LLVMBuildBinOp(b, opcode, x, bt_int_like(x, constant), "");
}

static LLVMValueRef if_below(LLVMBuilderRef b, LLVMValueRef x, int64_t limit, LLVMValueRef then,
                             LLVMValueRef otherwise)
{
    LLVMValueRef is_below = LLVMBuildICmp(b, LLVMIntSLT, x, bt_int_like(x, limit), "");
    return LLVMBuildSelect(b, is_below, then, otherwise, "");
}

static LLVMTypeRef floats_like(LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    return bt_with_elements(type, LLVMFloatTypeInContext(LLVMGetTypeContext(type)));
}

/* Adds or subtracts 1/2, to and from the bits of floats. */
static LLVMValueRef with_one_half(LLVMBuilderRef b, LLVMOpcode opcode, LLVMValueRef bits)
{
    LLVMTypeRef floats = floats_like(bits);
    LLVMValueRef x = LLVMBuildBitCast(b, bits, floats, "");
    return bt_bits_of(b, LLVMBuildBinOp(b, opcode, x, LLVMConstReal(floats, 0.5), ""));
}

LLVMValueRef bt_widen_halves(const struct bt_subtarget *target, LLVMBuilderRef b, LLVMValueRef x)
{
    if (target->has_half_conversions || LLVMIsConstant(x))
        return LLVMBuildFPExt(b, x, floats_like(x), "");

    LLVMTypeRef words = bt_with_elements(LLVMTypeOf(x), bt_int_type(b, 32));
    LLVMValueRef bits = LLVMBuildZExt(b, bt_bits_of(b, x), words, "");
    LLVMValueRef magnitude = apply(b, LLVMAnd, bits, HALF_SIGN - 1);
    LLVMValueRef normal = apply(b, LLVMAdd, apply(b, LLVMShl, magnitude, SPARE_BITS), REBIAS);
    LLVMValueRef denormal = with_one_half(b, LLVMFSub, apply(b, LLVMOr, magnitude, FLOAT_ONE_HALF));

    LLVMValueRef result =
        if_below(b, magnitude, HALF_INFINITY, normal, apply(b, LLVMAdd, normal, REBIAS));
    result = if_below(b, magnitude, HALF_MIN_NORMAL, denormal, result);
    LLVMValueRef sign = apply(b, LLVMShl, apply(b, LLVMAnd, bits, HALF_SIGN), 16);
    return LLVMBuildBitCast(b, LLVMBuildOr(b, result, sign, ""), floats_like(x), "");
}

/* Of doubles. Setting the last bit of an inexact float keeps a second rounding from making a new
 * error. Those outside the range of float are far outside that of half. */
static LLVMValueRef round_to_odd_floats(LLVMBuilderRef b, LLVMValueRef x)
{
    const int64_t lost = (1 << 29) - 1;
    LLVMValueRef bits = bt_bits_of(b, x);
    LLVMValueRef carry = apply(b, LLVMAdd, apply(b, LLVMAnd, bits, lost), lost);
    bits = apply(b, LLVMAnd, LLVMBuildOr(b, bits, carry, ""), ~lost);
    return LLVMBuildFPTrunc(b, LLVMBuildBitCast(b, bits, LLVMTypeOf(x), ""), floats_like(x), "");
}

LLVMValueRef bt_narrow_to_halves(const struct bt_subtarget *target, LLVMBuilderRef b,
                                 LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMTypeRef halves = bt_with_elements(type, LLVMHalfTypeInContext(LLVMGetTypeContext(type)));
    if (target->has_half_arithmetic)
        return LLVMBuildFPTrunc(b, x, halves, "");
    if (type != floats_like(x))
        x = round_to_odd_floats(b, x);
    if (target->has_half_conversions)
        return LLVMBuildFPTrunc(b, x, halves, "");

    LLVMValueRef bits = bt_bits_of(b, x), magnitude = apply(b, LLVMAnd, bits, INT32_MAX);
    LLVMValueRef is_odd = apply(b, LLVMAnd, apply(b, LLVMLShr, magnitude, SPARE_BITS), 1);
    LLVMValueRef normal = apply(b, LLVMAdd, LLVMBuildAdd(b, magnitude, is_odd, ""),
                                (1 << (SPARE_BITS - 1)) - 1 - REBIAS);
    normal = apply(b, LLVMLShr, normal, SPARE_BITS);
    LLVMValueRef denormal =
        apply(b, LLVMSub, with_one_half(b, LLVMFAdd, magnitude), FLOAT_ONE_HALF);

    LLVMValueRef result =
        if_below(b, normal, HALF_INFINITY, normal, bt_int_like(bits, HALF_INFINITY));
    result = if_below(b, magnitude, (HALF_MIN_NORMAL << SPARE_BITS) + REBIAS, denormal, result);
    result = if_below(b, magnitude, FLOAT_INFINITY + 1, result, bt_int_like(bits, HALF_NAN));
    result = LLVMBuildOr(b, result, apply(b, LLVMAnd, apply(b, LLVMLShr, bits, 16), HALF_SIGN), "");
    result = LLVMBuildTrunc(b, result, bt_with_elements(type, bt_int_type(b, 16)), "");
    return LLVMBuildBitCast(b, result, halves, "");
}
