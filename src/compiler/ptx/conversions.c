/* Shortens conversions between floats and integers, which run at an eighth of the rate of an
 * addition.
 *
 *   before:  fptosi(rint(%x));   fptoui(clamp(%x, 0, 255));   uitofp(%word >> 8 & 255) * c
 *   after:   cvt.rni %x;         cvt.rzi.u8 %x;               fma(bytes(0x4b, 0, 0, %word.1), c,
 *                                                                 -2^23 c)
 * Requires: scalars.
 */
#include "compiler/ptx/passes.h"

#include <math.h>
#include <stdio.h>

static bool is_float(LLVMValueRef value)
{
    return bt_is_kind(LLVMTypeOf(value), LLVMFloatTypeKind);
}

/* A NaN for anything but a constant. */
static double real_operand(LLVMValueRef inst, unsigned index)
{
    LLVMValueRef constant = LLVMIsAConstantFP(LLVMGetOperand(inst, index));
    return constant ? LLVMConstRealGetDouble(constant, &(LLVMBool){0}) : NAN;
}

/* ---- To integers ---- */

/* Steps back over a rounding, and returns its mode; or NULL. */
static const char *take_rounding(LLVMValueRef *value)
{
    static const char *const modes[][2] = {
        {"llvm.rint.", "rn"}, {"llvm.floor.", "rm"}, {"llvm.ceil.", "rp"}, {"llvm.trunc.", "rz"}};
    for (size_t i = 0; i < BT_COUNT(modes); i++) {
        if (bt_calls(*value, modes[i][0])) {
            *value = LLVMGetOperand(*value, 0);
            return modes[i][1];
        }
    }
    return NULL;
}

/* Steps back over a clamp to the range of a byte. Both it and the instruction make a NaN 0. */
static bool take_saturation(LLVMValueRef *value)
{
    if (!bt_calls(*value, "llvm.minnum.") || real_operand(*value, 1) != UINT8_MAX)
        return false;
    LLVMValueRef raised = LLVMGetOperand(*value, 0);
    if (!bt_calls(raised, "llvm.maxnum.") || real_operand(raised, 1) != 0)
        return false;
    *value = LLVMGetOperand(raised, 0);
    return true;
}

static void fuse_into_conversion(LLVMBuilderRef b, LLVMValueRef inst)
{
    LLVMValueRef real = LLVMGetOperand(inst, 0), word;
    const char *mode = take_rounding(&real);
    char text[32];
    if (take_saturation(&real)) {
        snprintf(text, sizeof text, "cvt.%si.u8.f32 $0, $1;", mode ? mode : "rz");
        word = bt_compute_in_assembly(b, bt_int_type(b, 32), text, "=r,f", BT_VALUES(real));
    } else if (mode) {
        snprintf(text, sizeof text, "llvm.nvvm.f2%s.%s", bt_opcode(inst) == LLVMFPToUI ? "ui" : "i",
                 mode);
        word = bt_intrinsic(b, text, NULL, 0, BT_VALUES(real));
    } else {
        return;
    }
    bt_replace(inst, LLVMBuildTrunc(b, word, LLVMTypeOf(inst), ""));
}

/* ---- From integers ---- */

enum { BITS_OF_2_TO_23 = 0x4b000000, FRACTION_BITS = 23 };

static bool has_constant(LLVMValueRef value, LLVMOpcode opcode, uint64_t *constant)
{
    if (bt_opcode(value) != opcode || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return false;
    *constant = LLVMConstIntGetZExtValue(LLVMGetOperand(value, 1));
    return true;
}

/* Where a number is one byte of a word, steps back to the word and returns which; or else -1. */
static int take_byte(LLVMValueRef *number)
{
    LLVMValueRef word = *number;
    uint64_t mask = 0, shift = 0;
    bool is_cut = (LLVMIsATruncInst(word) && LLVMGetIntTypeWidth(LLVMTypeOf(word)) == 8) ||
                  (has_constant(word, LLVMAnd, &mask) && mask == UINT8_MAX);
    word = is_cut ? LLVMGetOperand(word, 0) : word;
    word = has_constant(word, LLVMLShr, &shift) ? LLVMGetOperand(word, 0) : word;
    if (LLVMGetIntTypeWidth(LLVMTypeOf(word)) != 32 || shift % 8 || !(is_cut || shift == 24))
        return -1;
    *number = word;
    return (int)shift / 8;
}

/* The float 2^23 + number. */
static LLVMValueRef with_exponent(LLVMBuilderRef b, LLVMValueRef number, LLVMTypeRef type)
{
    LLVMValueRef base = bt_i32(b, BITS_OF_2_TO_23);
    int byte = take_byte(&number);
    LLVMValueRef bits =
        byte >= 0
            ? bt_intrinsic(b, "llvm.nvvm.prmt", NULL, 0,
                           BT_VALUES(number, base, bt_i32(b, 0x7650 + byte)))
            : LLVMBuildOr(b, LLVMBuildIntCast2(b, number, LLVMTypeOf(base), false, ""), base, "");
    return LLVMBuildBitCast(b, bits, type, "");
}

/* 2^23 times the factor is exact, so the sum is rounded just as the product was. */
static void fuse_scaling(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef raised)
{
    LLVMValueRef product = LLVMGetFirstUse(inst) ? LLVMGetUser(LLVMGetFirstUse(inst)) : NULL;
    if (!product || bt_opcode(product) != LLVMFMul)
        return;
    double factor = real_operand(product, 1);
    if (!(factor > 0x1p-100 && factor < 0x1p100))
        return;
    LLVMTypeRef type = LLVMTypeOf(inst);
    LLVMReplaceAllUsesWith(product, bt_intrinsic(b, "llvm.fma", BT_TYPES(type),
                                                 BT_VALUES(raised, LLVMGetOperand(product, 1),
                                                           LLVMConstReal(type, -0x1p23 * factor))));
}

static void convert_by_adding(LLVMBuilderRef b, LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(inst);
    LLVMValueRef number = LLVMGetOperand(inst, 0);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(number));
    bool is_small = (bt_opcode(inst) == LLVMUIToFP && bits <= FRACTION_BITS) ||
                    bt_highest_index(number, inst) >> FRACTION_BITS == 0;
    if (!is_small || bits == 1)
        return;
    LLVMValueRef raised = with_exponent(b, number, type);
    fuse_scaling(b, inst, raised);
    bt_replace(inst, LLVMBuildFSub(b, raised, LLVMConstReal(type, 0x1p23), ""));
}

void bt_cheapen_conversions(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            LLVMOpcode opcode = bt_opcode(inst);
            LLVMTypeRef type = LLVMTypeOf(inst);
            LLVMPositionBuilderBefore(k->b, inst);
            if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) && is_float(inst))
                convert_by_adding(k->b, inst);
            else if ((opcode == LLVMFPToUI || opcode == LLVMFPToSI) &&
                     bt_is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) <= 32 &&
                     is_float(LLVMGetOperand(inst, 0)))
                fuse_into_conversion(k->b, inst);
        }
    }
}
