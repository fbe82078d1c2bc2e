/* One thread runs a whole group, so local memory needs no atomic instruction.
 *
 *   before:  atomicrmw add ptr addrspace(3) %p
 *   after:   load, add, store
 */
#include "compiler/cpu/workgroup/passes.h"

void bt_demote_local_atomics(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            if (!LLVMIsAtomic(inst) || !bt_address_of(inst) ||
                bt_space_of(bt_address_of(inst)) != BT_LOCAL)
                continue;
            if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst))
                LLVMSetOrdering(inst, LLVMAtomicOrderingNotAtomic);
            else
                bt_make_unatomic(inst);
        }
    }
}
