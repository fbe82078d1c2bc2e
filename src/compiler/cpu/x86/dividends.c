/* LLVM 22's back end can take a whole quotient for undefined when a vector's unused elements are,
 * and its constant divisors differ. Requires: no more optimisation. */
#include "compiler/cpu/x86/passes.h"

void bt_freeze_dividends(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            if (!bt_is_division(inst) || !bt_is_kind(LLVMTypeOf(inst), LLVMVectorTypeKind))
                continue;
            LLVMPositionBuilderBefore(k->b, inst);
            LLVMSetOperand(inst, 0, LLVMBuildFreeze(k->b, LLVMGetOperand(inst, 0), ""));
        }
    }
}
