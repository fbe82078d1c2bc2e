/* Integer division gives an unspecified value where a processor might trap, and LLVM assume it
 * unreachable.
 *
 *   before:  %q = sdiv %x, %y
 *   after:   %safe = (%y == 0 || %y == -1) ? 1 : %y
 *            %q = %y == -1 ? -(sdiv %x, %safe) : (sdiv %x, %safe)
 *
 * The divisor does not come to depend on the dividend, so a uniform one stays uniform.
 * Requires: no optimisation yet.
 */
#include "compiler/lower/passes.h"

static void make_safe(LLVMBuilderRef b, LLVMValueRef inst)
{
    LLVMOpcode opcode = bt_opcode(inst);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMPositionBuilderBefore(b, inst);
    LLVMValueRef divisor = LLVMGetOperand(inst, 1);
    if (!LLVMIsAConstantInt(divisor))
        divisor = LLVMBuildFreeze(b, divisor, "");
    LLVMValueRef traps = LLVMBuildIsNull(b, divisor, "");
    LLVMValueRef negates = LLVMBuildICmp(b, LLVMIntEQ, divisor, bt_int_like(divisor, -1), "");
    if (is_signed)
        traps = LLVMBuildOr(b, traps, negates, "");
    if (LLVMIsNull(traps))
        return;

    LLVMValueRef safe = LLVMBuildSelect(b, traps, bt_int_like(divisor, 1), divisor, "");
    LLVMValueRef result = LLVMBuildBinOp(b, opcode, LLVMGetOperand(inst, 0), safe, "");
    if (opcode == LLVMSDiv)
        result = LLVMBuildSelect(b, negates, LLVMBuildNeg(b, result, ""), result, "");
    bt_replace(inst, result);
}

void bt_make_division_safe(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        BT_FOR_CODE (inst, function)
            if (bt_is_division(inst))
                make_safe(k->b, inst);
}
