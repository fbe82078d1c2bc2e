#include "compiler/cpu/analysis/pressure.h"

double bt_registers_for(const struct bt_subtarget *target, LLVMValueRef inst, LLVMTypeRef type,
                        unsigned lanes)
{
    if (bt_is_kind(type, LLVMVoidTypeKind))
        return 0;
    double bytes = (double)LLVMStoreSizeOfType(bt_layout_of(inst), type);
    if (type == LLVMInt1TypeInContext(LLVMGetTypeContext(type)))
        bytes = target->has_mask_registers ? 1 : 4;
    return bytes * lanes / target->vector_bytes;
}

static double registers_of(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                           LLVMValueRef inst)
{
    /* An address is mostly folded into its access. */
    if (bt_shape_of(shapes, inst).certainty != BT_VARYING || LLVMIsAGetElementPtrInst(inst))
        return 0;
    return bt_registers_for(target, inst, LLVMTypeOf(inst), shapes->options.lanes);
}

/* Of the values that a block defines, found by walking it backwards. */
static double own_pressure(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                           LLVMBasicBlockRef block)
{
    struct bt_map live = {0};
    double now = 0;
    BT_FOR_INSTRUCTIONS (inst, block)
        BT_FOR_USES (use, inst)
            if ((LLVMIsAPHINode(LLVMGetUser(use)) || bt_block_of_use(use) != block) &&
                bt_map_add(&live, inst))
                now += registers_of(target, shapes, inst);

    double most = now;
    for (LLVMValueRef inst = LLVMGetLastInstruction(block); inst && !LLVMIsAPHINode(inst);
         inst = LLVMGetPreviousInstruction(inst)) {
        if (bt_map_get(&live, inst))
            now -= registers_of(target, shapes, inst);
        for (unsigned i = 0; i < bt_operand_count(inst); i++) {
            LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(inst, i));
            if (operand && LLVMGetInstructionParent(operand) == block && bt_map_add(&live, operand))
                now += registers_of(target, shapes, operand);
        }
        most = BT_MAX(most, now);
    }
    return most;
}

/* A value that only passes through a deeper loop can wait on the stack meanwhile. */
static void add_where_passing(const struct bt_flow *flow, LLVMValueRef inst, double registers,
                              double *pressure)
{
    unsigned deepest_use = 0;
    BT_FOR_USES (use, inst)
        deepest_use = BT_MAX(deepest_use, bt_flow_node_of(flow, bt_block_of_use(use))->depth);
    struct bt_list blocks = bt_blocks_where_live(inst);
    BT_FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        const struct bt_flow_node *node = bt_flow_node_of(flow, block);
        if (node->depth <= deepest_use)
            pressure[node->id] += registers;
    }
}

double *bt_register_pressure(const struct bt_subtarget *target, const struct bt_shapes *shapes)
{
    double *pressure = BT_NEW(double, shapes->flow->nodes.count);
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks) {
        pressure[node->id] += own_pressure(target, shapes, node->block);
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            double registers = registers_of(target, shapes, inst);
            if (registers > 0)
                add_where_passing(shapes->flow, inst, registers, pressure);
        }
    }
    return pressure;
}
