/* Lets the GPU set up a short kernel while the one before it in a graph still runs.
 *
 *   after:   entry() { wait for the grid before; let the next one be set up; ... }
 *
 * Elsewhere than behind such an edge, the two instructions do nothing. Code with read-only loads
 * does not get them: its data would be written within its lifetime, which those loads rule out.
 */
#include "compiler/ptx/passes.h"

static bool has_read_only_load(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if (LLVMIsALoadInst(inst) && bt_metadata(inst, "invariant.load"))
            return true;
    return false;
}

void bt_allow_overlap(struct bt_kernel *k)
{
    struct bt_gpu_code *code = &k->gpu->code;
    code->may_overlap = k->variant->flags & BT_VARIANT_OVERLAPS && code->can_report &&
                        !has_read_only_load(k->gpu->entry);
    if (!code->may_overlap)
        return;
    LLVMPositionBuilderBefore(k->b, bt_first_instruction(k->gpu->entry));
    bt_intrinsic(k->b, "llvm.nvvm.griddepcontrol.wait", NULL, 0, NULL, 0);
    bt_intrinsic(k->b, "llvm.nvvm.griddepcontrol.launch.dependents", NULL, 0, NULL, 0);
}
