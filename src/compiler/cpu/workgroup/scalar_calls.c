/* Lowers what had to stay recognisable until the vectoriser was done.
 *
 *   before:  atomicrmw add ptr addrspace(3) %p;  call @__bt_rsqrt_estimate(%x);  call @printf(...)
 *   after:   load, add, store;                   the processor's instruction;    launch->print(...)
 *
 * One thread runs a whole group, so local memory needs no atomic instruction.
 */
#include "compiler/lower/kernel.h"

static void lower_local_atomic(LLVMValueRef inst)
{
    if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)) {
        LLVMSetOrdering(inst, LLVMAtomicOrderingNotAtomic);
        return;
    }
    bt_make_unatomic(inst);
}

void bt_lower_scalar_calls(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            LLVMPositionBuilderBefore(k->b, inst);
            if (bt_is_estimate(inst))
                bt_replace(inst, bt_x86_estimate(k->target, k->b, inst, LLVMGetOperand(inst, 0)));
            else if (bt_calls(inst, "printf") && LLVMIsDeclaration(LLVMGetCalledValue(inst)))
                bt_lower_printf(k, inst);
            else if (LLVMIsAtomic(inst) && bt_address_of(inst) &&
                     bt_space_of(bt_address_of(inst)) == BT_LOCAL)
                lower_local_atomic(inst);
        }
    }
}
