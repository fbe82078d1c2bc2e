#include "compiler/cpu/analysis/own_loops.h"

#include "compiler/cpu/analysis/address.h"

#include <stdlib.h>

enum { MAX_ACCESSES = 128 };

static bool is_inside(const struct bt_own_loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && bt_list_has(&loop->blocks, LLVMGetInstructionParent(value));
}

/* ---- Recurrences ---- */

static bool carries_sum_on(const struct bt_recurrence *sum, LLVMValueRef inst)
{
    unsigned carried = 0, count = bt_operand_count(inst);
    for (unsigned i = 0; i < count; i++)
        if (bt_list_has(&sum->partial, LLVMGetOperand(inst, i)))
            carried |= 1U << BT_MIN(i, 31);
    switch (bt_opcode(inst)) {
    case LLVMFAdd: return carried == 1 || carried == 2;
    case LLVMFSub: return carried == 1;
    case LLVMCall: return carried == 4 && bt_calls(inst, "llvm.fmuladd.");
    case LLVMSelect: return carried == 6;
    case LLVMPHI: return count < 31 && carried == (1U << count) - 1;
    default: return false;
    }
}

/* Whether the loop does nothing with the phi but add to it. */
static bool is_sum(const struct bt_own_loop *loop, struct bt_recurrence *sum)
{
    bt_list_add(&sum->partial, sum->phi);
    BT_FOR_EACH (LLVMBasicBlockRef, block, loop->blocks)
        BT_FOR_INSTRUCTIONS (inst, block)
            if (carries_sum_on(sum, inst))
                bt_list_add_once(&sum->partial, inst);
    BT_FOR_EACH (LLVMValueRef, partial, sum->partial) {
        BT_FOR_USES (use, partial) {
            LLVMValueRef user = LLVMGetUser(use);
            if (is_inside(loop, user) ? !bt_list_has(&sum->partial, user) : partial != sum->next)
                return false;
        }
    }
    return bt_is_real(LLVMTypeOf(sum->phi)) && bt_list_has(&sum->partial, sum->next);
}

static bool classify(const struct bt_own_loop *loop, struct bt_recurrence *r)
{
    LLVMOpcode opcode = bt_opcode(r->next);
    bool is_integer = bt_is_kind(LLVMTypeOf(r->phi), LLVMIntegerTypeKind);
    if (opcode != LLVMAdd && opcode != LLVMLShr && opcode != LLVMGetElementPtr) {
        r->kind = BT_SUM;
        return is_sum(loop, r);
    }
    r->kind = opcode == LLVMLShr ? BT_SHIFTER : BT_COUNTER;
    if (LLVMGetOperand(r->next, 0) != r->phi)
        return false;
    if (!is_integer)
        return bt_is_constant_gep(r->next, &r->step) && llabs(r->step) <= INT16_MAX;
    LLVMValueRef step = LLVMIsAConstantInt(LLVMGetOperand(r->next, 1));
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(r->phi));
    if (!step || (bits != 32 && bits != 64))
        return false;
    r->step = LLVMConstIntGetSExtValue(step);
    return r->kind == BT_SHIFTER ? r->step == 1 : r->step >= -INT16_MAX && r->step <= INT16_MAX;
}

/* ---- The loop ---- */

static bool find_blocks(const struct bt_flow *flow, const struct bt_flow_node *node,
                        struct bt_own_loop *loop)
{
    BT_FOR_EACH (struct bt_flow_node *, member, flow->nodes) {
        if (member->scope != node)
            continue;
        if (member->header || loop->latch || (!member->leaves_scope && !member->successors.count))
            return false;
        bt_list_add(&loop->blocks, member->block);
        loop->latch = member->leaves_scope ? member->block : NULL;
    }
    LLVMValueRef branch = loop->latch ? LLVMGetBasicBlockTerminator(loop->latch) : NULL;
    if (!branch || loop->latch != bt_only_latch(node->block) || LLVMGetNumSuccessors(branch) != 2)
        return false;
    loop->exit = LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == node->block);
    loop->preheader = bt_preheader_of(flow, node);
    return true;
}

static bool runs_in_any_order(LLVMValueRef inst)
{
    if (bt_address_of(inst))
        return bt_is_plain_access(inst);
    if (LLVMIsACallInst(inst))
        return bt_calls(inst, "llvm.assume") ||
               (!bt_calls_subroutine(inst) && !bt_touches_memory(inst));
    return !bt_touches_memory(inst) && !LLVMIsAAllocaInst(inst);
}

static bool is_result(const struct bt_own_loop *loop, LLVMValueRef value)
{
    BT_FOR_EACH (struct bt_recurrence *, r, loop->recurrences)
        if (r->kind == BT_SUM && r->next == value)
            return true;
    return false;
}

bool bt_analyse_own_loop(const struct bt_flow *flow, const struct bt_flow_node *node,
                         struct bt_own_loop *loop)
{
    *loop = (struct bt_own_loop){0};
    if (!node->header || !find_blocks(flow, node, loop))
        return false;
    BT_FOR_PHIS (phi, node->block) {
        struct bt_recurrence *r = BT_NEW(struct bt_recurrence, 1);
        *r = (struct bt_recurrence){.phi = phi, .next = bt_incoming_from(phi, loop->latch)};
        if (!classify(loop, r))
            return false;
        bt_list_add(&loop->recurrences, r);
        bt_list_add(&loop->inputs, phi);
    }
    BT_FOR_PHIS (phi, loop->exit) {
        LLVMValueRef value = bt_incoming_from(phi, loop->latch);
        if (is_inside(loop, value) && !is_result(loop, value))
            return false;
    }
    BT_FOR_EACH (LLVMBasicBlockRef, block, loop->blocks) {
        BT_FOR_INSTRUCTIONS (inst, block) {
            if (!runs_in_any_order(inst))
                return false;
            for (unsigned i = 0; i < bt_operand_count(inst); i++) {
                LLVMValueRef operand = LLVMGetOperand(inst, i);
                if (LLVMIsAArgument(operand) ||
                    (LLVMIsAInstruction(operand) && !is_inside(loop, operand)))
                    bt_list_add_once(&loop->inputs, operand);
            }
        }
    }
    return true;
}

/* ---- Memory ---- */

static int64_t size_of_access(LLVMValueRef inst)
{
    return (int64_t)LLVMStoreSizeOfType(bt_layout_of(inst), bt_accessed_type(inst));
}

/* Whether a lane's store keeps clear of what the access reaches in all other lanes. */
static bool keeps_clear(const struct bt_shapes *shapes, LLVMValueRef store, LLVMValueRef access)
{
    if (bt_cannot_alias(store, access))
        return true;
    struct bt_shape shape = bt_shape_of(shapes, bt_address_of(store));
    struct bt_shape other = bt_shape_of(shapes, bt_address_of(access));
    struct bt_address a = bt_decompose_address(shapes, bt_address_of(store));
    struct bt_address c = bt_decompose_address(shapes, bt_address_of(access));
    if (shape.certainty != BT_PROVEN || other.certainty != BT_PROVEN ||
        !bt_differ_by_constant(&a, &c))
        return false;
    int64_t stride = llabs(shape.stride), distance = a.constant - c.constant;
    int64_t span = stride * (shapes->options.lanes - 1);
    if (distance >= span + size_of_access(access) || -distance >= span + size_of_access(store))
        return true;
    return distance + size_of_access(store) <= stride &&
           size_of_access(access) - distance <= stride;
}

bool bt_rounds_are_independent(const struct bt_shapes *shapes, LLVMValueRef own)
{
    struct bt_list accesses = {0};
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks)
        BT_FOR_INSTRUCTIONS (inst, node->block)
            if (bt_address_of(inst) &&
                bt_decompose_address(shapes, bt_address_of(inst)).root != own)
                bt_list_add(&accesses, inst);
    BT_FOR_EACH (LLVMValueRef, store, accesses)
        for (unsigned i = 0; i < accesses.count && LLVMIsAStoreInst(store); i++)
            if (i == MAX_ACCESSES || !keeps_clear(shapes, store, accesses.items[i]))
                return false;
    return true;
}
