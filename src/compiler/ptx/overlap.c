/* Lets the GPU set up a short kernel while the one before it in a graph still runs.
 *
 *   after:   entry(p) { if (p.overlaps) { wait for the grid before; let the next be set up; } ... }
 *
 * Code with read-only loads does not get this: its data would be written within its lifetime, which
 * those loads rule out.
 */
#include "compiler/ptx/passes.h"

/* The test spares a large grid the two instructions, which slow the start of its blocks. */
static const char text[] = "{\n"
                           "\t.reg .pred overlaps;\n"
                           "\tsetp.ne.u16 overlaps, $0, 0;\n"
                           "\t@overlaps griddepcontrol.wait;\n"
                           "\t@overlaps griddepcontrol.launch_dependents;\n"
                           "\t}";

static bool has_read_only_load(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if ((LLVMIsALoadInst(inst) && bt_metadata(inst, "invariant.load")) ||
            bt_calls(inst, BT_GPU_TEXTURE))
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

    LLVMBuilderRef b = k->b;
    LLVMPositionBuilderBefore(b, bt_first_instruction(k->gpu->entry));
    LLVMValueRef field = bt_offset(b, LLVMGetParam(k->gpu->entry, 0),
                                   bt_i64(b, offsetof(struct bt_gpu_launch, overlaps)));
    bt_build_assembly(b, text, "h,~{memory}", BT_VALUES(bt_load(b, bt_int_type(b, 16), field, 2)));
}
