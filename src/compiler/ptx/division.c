/* Chooses the GPU's quick division and square root, where the standard allows 2.5 and 3 ulp.
 *
 *   before:  fdiv %x, %y;     sqrt(%x)
 *   after:   div.full %x, %y; sqrt.approx %x
 *
 * Requires: no built-ins linked, since they count on exact ones.
 */
#include "compiler/ir/kernel_attributes.h"
#include "compiler/ptx/passes.h"

static bool is_float(LLVMValueRef value)
{
    return bt_is_kind(bt_scalar_type(LLVMTypeOf(value)), LLVMFloatTypeKind);
}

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
