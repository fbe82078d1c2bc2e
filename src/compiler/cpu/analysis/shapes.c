#include "compiler/cpu/analysis/shapes.h"

struct bt_shape bt_shape_of(const struct bt_shapes *shapes, LLVMValueRef value)
{
    const struct bt_shape *shape = bt_map_get(&shapes->of_value, value);
    return shape ? *shape : BT_UNIFORM_SHAPE;
}

bool bt_has_uniform_operands(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        if (!bt_is_uniform(shapes, LLVMGetOperand(inst, i)))
            return false;
    return true;
}

bool bt_all_or_none_reach(const struct bt_shapes *shapes, LLVMBasicBlockRef block)
{
    const struct bt_flow_node *node = bt_flow_node_of(shapes->flow, block);
    for (; node; node = node->dominator ? node->dominator : node->scope) {
        const struct bt_node_shape *shape = &shapes->nodes[node->id];
        if (shape->arrival == BT_SPLIT || (node->header && shape->diverges))
            return false;
    }
    return true;
}
