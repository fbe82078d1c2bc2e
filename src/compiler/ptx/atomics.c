/* Gives atomics and fences the scope that their memory needs, and turns their order into fences,
 * which LLVM does for only some of them.
 *
 *   before:  atomicrmw add ptr addrspace(3) %p, seq_cst
 *   after:   fence block seq_cst;  atomicrmw add ptr addrspace(3) %p, block monotonic;
 *            fence block acq_rel
 */
#include "compiler/ptx/passes.h"

#include <string.h>

static unsigned scope(const struct bt_kernel *k, bool is_within_group)
{
    const char *name = is_within_group ? "block" : "device";
    return LLVMGetSyncScopeID(LLVMGetModuleContext(k->module), name, strlen(name));
}

/* Returns the order that it had. */
static LLVMAtomicOrdering relax(LLVMValueRef inst)
{
    bool compares = LLVMIsAAtomicCmpXchgInst(inst);
    LLVMAtomicOrdering order =
        compares ? LLVMGetCmpXchgSuccessOrdering(inst) : LLVMGetOrdering(inst);
    if (compares) {
        LLVMSetCmpXchgSuccessOrdering(inst, LLVMAtomicOrderingMonotonic);
        LLVMSetCmpXchgFailureOrdering(inst, LLVMAtomicOrderingMonotonic);
    } else {
        LLVMSetOrdering(inst, LLVMAtomicOrderingMonotonic);
    }
    return order;
}

static void scope_access(struct bt_kernel *k, LLVMValueRef inst)
{
    unsigned id = scope(k, bt_space_of(bt_address_of(inst)) == BT_LOCAL);
    LLVMSetAtomicSyncScopeID(inst, id);
    LLVMAtomicOrdering order = relax(inst);
    if (order <= LLVMAtomicOrderingMonotonic)
        return;

    LLVMPositionBuilderBefore(k->b, inst);
    if (order != LLVMAtomicOrderingAcquire)
        LLVMBuildFenceSyncScope(k->b, order, id, "");
    bt_position_after(k->b, inst);
    if (!LLVMIsAStoreInst(inst))
        LLVMBuildFenceSyncScope(k->b, LLVMAtomicOrderingAcquireRelease, id, "");
}

void bt_scope_atomics(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            if (LLVMIsAFenceInst(inst)) /* see builtins/fence.cl */
                LLVMSetAtomicSyncScopeID(inst, scope(k, LLVMIsAtomicSingleThread(inst)));
            else if (LLVMIsAtomic(inst))
                scope_access(k, inst);
        }
    }
}
