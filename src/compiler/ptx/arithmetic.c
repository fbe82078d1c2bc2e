/* Two passes that choose the GPU's cheaper instructions. */
#include "compiler/ir/kernel_attributes.h"
#include "compiler/ptx/passes.h"

#include <stdio.h>

static bool is_float(LLVMValueRef value)
{
    return bt_is_kind(bt_scalar_type(LLVMTypeOf(value)), LLVMFloatTypeKind);
}

/* ---- Division and square roots, where the standard allows 2.5 and 3 ulp ----
 *
 *   before:  fdiv %x, %y;     sqrt(%x)
 *   after:   div.full %x, %y; sqrt.approx %x
 *
 * Requires: no built-ins linked, since they count on exact ones.
 */

/* One element at a time. */
static void approximate(LLVMBuilderRef b, LLVMValueRef inst, const char *intrinsic)
{
    unsigned count = bt_operand_count(inst), parts = bt_part_count(LLVMTypeOf(inst));
    LLVMValueRef *operands[] = {BT_NEW(LLVMValueRef, parts), BT_NEW(LLVMValueRef, parts)};
    LLVMPositionBuilderBefore(b, inst);
    for (unsigned i = 0; i < count; i++)
        bt_split_parts(b, LLVMGetOperand(inst, i), operands[i]);
    for (unsigned i = 0; i < parts; i++)
        operands[0][i] = bt_intrinsic(b, intrinsic, NULL, 0,
                                      (LLVMValueRef[]){operands[0][i], operands[1][i]}, count);
    bt_replace(inst, bt_join_parts(b, LLVMTypeOf(inst), operands[0]));
}

void bt_approximate_division(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        if (!bt_has_option(function, BT_INEXACT_DIVISION_ATTRIBUTE))
            continue;
        bool flushes = bt_has_option(function, BT_FLUSH_DENORMALS_ATTRIBUTE) ||
                       bt_has_option(function, BT_RELAXED_MATH_ATTRIBUTE);
        BT_FOR_CODE (inst, function) {
            if (bt_opcode(inst) == LLVMFDiv && is_float(inst))
                approximate(k->b, inst, flushes ? "llvm.nvvm.div.full.ftz" : "llvm.nvvm.div.full");
            else if (bt_calls(inst, "_Z4sqrt") && is_float(inst) &&
                     LLVMIsDeclaration(LLVMGetCalledValue(inst)))
                approximate(k->b, inst,
                            flushes ? "llvm.nvvm.sqrt.approx.ftz.f" : "llvm.nvvm.sqrt.approx.f");
        }
    }
}

/* ---- Conversions, which run at an eighth of the rate of an addition ----
 *
 *   before:  fptosi(rint(%x));   uitofp i8 %n
 *   after:   cvt.rni %x;         as_float(0x4b000000 | %n) - 2^23
 *
 * Requires: scalars.
 */

enum { BITS_OF_2_TO_23 = 0x4b000000, FRACTION_BITS = 23 };

static void fuse_rounding(LLVMBuilderRef b, LLVMValueRef inst)
{
    static const char *const modes[][2] = {
        {"llvm.rint.", "rn"}, {"llvm.floor.", "rm"}, {"llvm.ceil.", "rp"}, {"llvm.trunc.", "rz"}};
    LLVMValueRef whole = LLVMGetOperand(inst, 0);
    for (size_t i = 0; i < BT_COUNT(modes); i++) {
        if (!bt_calls(whole, modes[i][0]))
            continue;
        char name[32];
        snprintf(name, sizeof name, "llvm.nvvm.f2%s.%s", bt_opcode(inst) == LLVMFPToUI ? "ui" : "i",
                 modes[i][1]);
        LLVMValueRef word = bt_intrinsic(b, name, NULL, 0, BT_VALUES(LLVMGetOperand(whole, 0)));
        bt_replace(inst, LLVMBuildTrunc(b, word, LLVMTypeOf(inst), ""));
        return;
    }
}

static void convert_by_adding(LLVMBuilderRef b, LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(inst), word = bt_int_type(b, 32);
    LLVMValueRef number = LLVMGetOperand(inst, 0), base = bt_i32(b, BITS_OF_2_TO_23);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(number));
    bool is_small = (bt_opcode(inst) == LLVMUIToFP && bits <= FRACTION_BITS) ||
                    bt_highest_index(number, inst) >> FRACTION_BITS == 0;
    if (!is_small || bits == 1)
        return;
    number = LLVMBuildOr(b, LLVMBuildIntCast2(b, number, word, false, ""), base, "");
    bt_replace(inst, LLVMBuildFSub(b, LLVMBuildBitCast(b, number, type, ""),
                                   LLVMConstBitCast(base, type), ""));
}

void bt_cheapen_conversions(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            LLVMOpcode opcode = bt_opcode(inst);
            LLVMTypeRef type = LLVMTypeOf(inst);
            LLVMPositionBuilderBefore(k->b, inst);
            if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) &&
                bt_is_kind(type, LLVMFloatTypeKind))
                convert_by_adding(k->b, inst);
            else if ((opcode == LLVMFPToUI || opcode == LLVMFPToSI) &&
                     bt_is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) <= 32 &&
                     is_float(LLVMGetOperand(inst, 0)))
                fuse_rounding(k->b, inst);
        }
    }
}
