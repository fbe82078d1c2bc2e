#include "compiler/cpu/vectorise/explain.h"

#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/analysis/operations.h"

static const char *name_of_memory(const struct bt_kernel *k, LLVMValueRef function,
                                  LLVMValueRef address)
{
    static const char *const spaces[] = {"private memory", "global memory", "constant memory",
                                         "local memory", "generic memory"};
    struct bt_list roots = {0};
    bt_find_roots(address, &roots);
    bool may_have_name = roots.count == 1 && !bt_is_subroutine(function);
    for (unsigned i = 0; i < k->arg_count + k->locals.count && may_have_name; i++)
        if (roots.items[0] == LLVMGetParam(function, BT_PARAM_ARGS + i) && k->names[i])
            return k->names[i];
    return spaces[BT_MIN(bt_space_of(address), BT_GENERIC)];
}

static const char *drawback_of(const struct bt_kernel *k, const struct bt_shapes *shapes,
                               LLVMValueRef inst)
{
    bool is_load = LLVMIsALoadInst(inst);
    if (!is_load && !LLVMIsAStoreInst(inst))
        return bt_combines_atomic(shapes, inst) || bt_adds_to_local_row(shapes, inst)
                   ? NULL
                   : "an atomic for each lane on";
    struct bt_access access = bt_classify_access(k->cpu->target, shapes, inst);
    if (access.pattern == BT_PER_LANE)
        return "an access for each lane to";
    if (access.pattern == BT_SCATTERED)
        return is_load ? "a gather from" : "a scatter to";
    if (access.certainty == BT_POSSIBLE)
        return is_load ? "sometimes a gather from" : "sometimes a scatter to";
    return NULL;
}

/* Those into a loop have the line of its statement. */
static LLVMValueRef branch_into(LLVMBasicBlockRef header)
{
    BT_FOR_USES (use, LLVMBasicBlockAsValue(header))
        if (LLVMIsAInstruction(LLVMGetUser(use)) && LLVMGetDebugLocLine(LLVMGetUser(use)))
            return LLVMGetUser(use);
    return NULL;
}

void bt_explain_region(const struct bt_kernel *k, LLVMValueRef function,
                       const struct bt_shapes *shapes)
{
    if (!k->remarks)
        return;
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->nodes) {
        if (node->header) {
            if (shapes->nodes[node->id].diverges)
                bt_remark_at(k, branch_into(node->block),
                             "a loop runs until its slowest lane is done");
            continue;
        }
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            LLVMValueRef address = bt_address_of(inst);
            const char *drawback =
                address && !bt_is_uniform(shapes, inst) ? drawback_of(k, shapes, inst) : NULL;
            if (drawback)
                bt_remark_at(k, inst, "%s %s%s", drawback, name_of_memory(k, function, address),
                             node->depth ? ", in a loop" : "");
        }
    }
}
