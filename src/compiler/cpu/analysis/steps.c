#include "compiler/cpu/analysis/steps.h"

#include <stdlib.h>

enum { LONG_STEP = 2 * BT_CACHE_LINE };

bool bt_is_in_loop(const struct bt_flow *flow, const struct bt_flow_node *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) &&
           bt_flow_contains(loop, bt_flow_node_of(flow, LLVMGetInstructionParent(value)));
}

bool bt_may_recompute(LLVMValueRef inst)
{
    return !LLVMIsAPHINode(inst) && !bt_touches_memory(inst) && bt_is_speculatable(inst) &&
           !bt_is_division(inst);
}

LLVMValueRef bt_increment_of(const struct bt_flow *flow, const struct bt_flow_node *loop,
                             LLVMValueRef phi)
{
    if (!loop || !LLVMIsAPHINode(phi) || LLVMGetInstructionParent(phi) != loop->block)
        return NULL;
    LLVMValueRef next =
        LLVMGetIncomingValue(phi, bt_is_in_loop(flow, loop, LLVMGetIncomingValue(phi, 1)));
    bool adds = bt_opcode(next) == LLVMAdd || bt_opcode(next) == LLVMGetElementPtr;
    if (!adds || bt_operand_count(next) != 2)
        return NULL;
    unsigned own = LLVMGetOperand(next, 1) == phi;
    return LLVMGetOperand(next, own) == phi &&
                   !bt_is_in_loop(flow, loop, LLVMGetOperand(next, !own))
               ? next
               : NULL;
}

/* Up to LONG_STEP. */
static uint64_t factor_of(LLVMValueRef inst, unsigned operand)
{
    LLVMOpcode opcode = bt_opcode(inst);
    if (opcode == LLVMGetElementPtr && operand > 0)
        return BT_MIN(bt_gep_scale(inst, operand, &(bool){false}), LONG_STEP);
    if (opcode != LLVMMul && opcode != LLVMShl)
        return 1;
    LLVMValueRef other = LLVMIsAConstantInt(LLVMGetOperand(inst, !operand));
    uint64_t by = other ? LLVMConstIntGetZExtValue(other) : LONG_STEP;
    return BT_MIN(opcode == LLVMShl ? 1U << BT_MIN(by, 16) : by, LONG_STEP);
}

/* How far a value moves in a round at most; LONG_STEP if that may be as far, or further. */
static uint64_t longest_step(const struct bt_flow *flow, const struct bt_flow_node *loop,
                             LLVMValueRef value, unsigned depth)
{
    LLVMValueRef increment = bt_increment_of(flow, loop, value);
    if (increment) {
        int64_t step = LONG_STEP;
        if (!bt_is_constant_gep(increment, &step) &&
            LLVMIsAConstantInt(LLVMGetOperand(increment, 1)))
            step = LLVMConstIntGetSExtValue(LLVMGetOperand(increment, 1));
        return step > -LONG_STEP && step < LONG_STEP ? llabs(step) : LONG_STEP;
    }
    if (!bt_is_in_loop(flow, loop, value) || LLVMIsAPHINode(value) || bt_touches_memory(value) ||
        depth == BT_MAX_ADDRESS_DEPTH)
        return 0;
    uint64_t sum = 0;
    for (unsigned i = 0; i < bt_operand_count(value); i++)
        sum += longest_step(flow, loop, LLVMGetOperand(value, i), depth + 1) * factor_of(value, i);
    return BT_MIN(sum, LONG_STEP);
}

bool bt_takes_long_steps(const struct bt_flow *flow, const struct bt_flow_node *loop,
                         LLVMValueRef address)
{
    return longest_step(flow, loop, address, 0) == LONG_STEP;
}
