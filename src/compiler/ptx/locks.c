/* Keeps the driver from two assumptions that fail where a warp's threads hold a lock in turn. It
 * takes a load at one address for the same in all of them, and would merge their atomic additions
 * of that value. And it gathers the warp for a barrier before the store that releases the lock.
 *
 *   before:  while (atomic_xchg(lock, 1)) {}  ticket = *counter;  *lock = 0;  barrier();
 *   after:   the same, with counter + (lane & a zero that the driver cannot see),
 *            and before the barrier one of the warp, which no store may pass
 */
#include "compiler/analysis/spin_loops.h"
#include "compiler/ptx/passes.h"

static bool has_atomics(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if (bt_address_of(inst) && !bt_is_plain_access(inst))
            return true;
    return false;
}

/* Requires: generic pointers that are still told from private ones. */
void bt_find_locks(struct bt_kernel *k, LLVMValueRef function)
{
    if (!has_atomics(function))
        return;
    bt_run_function_passes(k->machine, function, "sroa");
    bt_canonicalise_flow(k->machine, function);
    k->gpu->has_locks |= bt_find_spin_loops(bt_analyse_flow(function)).count > 0;
}

/* No GPU has so many multiprocessors. */
static LLVMValueRef hidden_zero(LLVMBuilderRef b)
{
    LLVMValueRef none = LLVMBuildLShr(b, bt_read_register(b, "nsmid"), bt_i32(b, 24), "");
    return LLVMBuildAnd(b, bt_read_register(b, "laneid"), none, "");
}

static bool may_change(LLVMValueRef load)
{
    struct bt_list roots = {0};
    bool is_private = true;
    bt_find_roots(bt_address_of(load), &roots);
    BT_FOR_EACH (LLVMValueRef, root, roots)
        is_private &= LLVMIsAAllocaInst(root) != NULL;
    return !is_private && !bt_metadata(load, "invariant.load");
}

void bt_separate_lock_holders(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            LLVMPositionBuilderBefore(k->b, inst);
            if (LLVMIsALoadInst(inst) && may_change(inst))
                LLVMSetOperand(inst, 0, bt_offset(k->b, bt_address_of(inst), hidden_zero(k->b)));
            else if (bt_calls(inst, BT_GPU_BARRIER))
                bt_intrinsic(k->b, "llvm.nvvm.bar.warp.sync", NULL, 0,
                             BT_VALUES(bt_i32(k->b, UINT32_MAX)));
        }
    }
}
