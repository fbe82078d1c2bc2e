#include "compiler/cpu/analysis/poison.h"

/* Whether poison in an operand may come to nothing, in a lane that runs `inst`. */
static bool tolerates_poison(LLVMValueRef inst, unsigned operand)
{
    switch (bt_opcode(inst)) {
    case LLVMSelect: return operand > 0;
    case LLVMStore: return operand == 0;
    case LLVMCall: return !bt_calls(inst, "llvm.");
    case LLVMFreeze:
    case LLVMRet: return true;
    default: return false;
    }
}

static void suspect(const struct bt_shapes *shapes, LLVMValueRef value, struct bt_map *suspects,
                    struct bt_list *pending)
{
    if (LLVMIsAInstruction(value) && !bt_is_uniform(shapes, value) && !bt_address_of(value) &&
        !bt_is_undefined_if_poison(value) && bt_map_add(suspects, value))
        bt_list_add(pending, value);
}

struct bt_map bt_find_possible_poison(const struct bt_shapes *shapes)
{
    struct bt_map suspects = {0};
    struct bt_list pending = {0};
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks) {
        bool has_all_lanes = bt_all_or_none_reach(shapes, node->block);
        bool blends = shapes->nodes[node->id].arrival != BT_TOGETHER;
        BT_FOR_INSTRUCTIONS (inst, node->block)
            for (unsigned i = 0; i < bt_operand_count(inst); i++)
                if (!has_all_lanes || (blends && LLVMIsAPHINode(inst)) || tolerates_poison(inst, i))
                    suspect(shapes, LLVMGetOperand(inst, i), &suspects, &pending);
    }
    BT_FOR_EACH (LLVMValueRef, inst, pending)
        for (unsigned i = 0; i < bt_operand_count(inst); i++)
            suspect(shapes, LLVMGetOperand(inst, i), &suspects, &pending);
    return suspects;
}
