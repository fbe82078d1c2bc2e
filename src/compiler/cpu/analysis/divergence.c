/* Starts from "everything is uniform" and only ever weakens a shape, until nothing changes. */
#include "compiler/cpu/analysis/divergence.h"

#include "compiler/cpu/analysis/strides.h"
#include "compiler/ir/debug_options.h"

#include <err.h>
#include <stdlib.h>

static struct bt_shape join(struct bt_shape a, struct bt_shape c)
{
    enum bt_certainty certainty = BT_MAX(a.certainty, c.certainty);
    if (a.stride != c.stride || certainty == BT_VARYING)
        return BT_VARYING_SHAPE;
    return (struct bt_shape){certainty, a.stride};
}

/* Returns whether that changed anything. */
static bool weaken(struct bt_shapes *shapes, LLVMValueRef value, struct bt_shape shape)
{
    struct bt_shape *known = bt_map_get(&shapes->of_value, value);
    if (!known) {
        known = BT_NEW(struct bt_shape, 1);
        *known = shape;
        bt_map_set(&shapes->of_value, value, known);
        return true;
    }
    enum bt_certainty before = known->certainty;
    *known = join(*known, shape);
    return known->certainty != before;
}

static struct bt_shape shape_of_phi(const struct bt_shapes *shapes, LLVMValueRef phi,
                                    const struct bt_flow_node *node)
{
    if (shapes->nodes[node->id].arrival != BT_TOGETHER)
        return BT_VARYING_SHAPE;

    struct bt_shape shape = BT_UNIFORM_SHAPE;
    bool first = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        bool not_yet_seen = LLVMIsAInstruction(value) && !bt_map_get(&shapes->of_value, value);
        if (not_yet_seen)
            continue;
        shape = first ? bt_shape_of(shapes, value) : join(shape, bt_shape_of(shapes, value));
        first = false;
    }
    return shape;
}

/* Whether equal operands still leave the lanes with different results or effects. */
static bool differs_by_itself(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    switch (bt_opcode(inst)) {
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return true;
    case LLVMAlloca: return shapes->options.across_group;
    case LLVMLoad: return shapes->options.across_group && !bt_is_plain_access(inst);
    case LLVMCall:
        if (bt_calls(inst, "llvm.readcyclecounter"))
            return shapes->options.across_group;
        return bt_has_side_effects(inst) && !bt_calls(inst, "llvm.") && !bt_calls(inst, BT_YIELD) &&
               !bt_calls(inst, BT_RECURSION_GUARD);
    default: return false;
    }
}

static struct bt_shape shape_of_instruction(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    if (bt_is_cross_lane(inst)) {
        bool agreed = bt_operand_count(inst) == 1 || bt_is_uniform(shapes, LLVMGetOperand(inst, 1));
        return agreed && !shapes->options.across_group ? BT_UNIFORM_SHAPE : BT_VARYING_SHAPE;
    }
    if (differs_by_itself(shapes, inst))
        return BT_VARYING_SHAPE;
    return bt_has_uniform_operands(shapes, inst) ? BT_UNIFORM_SHAPE
                                                 : bt_stride_rule(shapes, inst).shape;
}

/* Lanes part ways at `fork`, and are together again at its post-dominator. */
static void mark_divergent(struct bt_shapes *shapes, struct bt_flow_node *fork)
{
    if (shapes->nodes[fork->id].diverges)
        return;
    shapes->nodes[fork->id].diverges = true;

    struct bt_list apart = {0};
    struct bt_map seen = {0};
    bool some_leave = false;
    bt_list_add(&apart, fork);
    BT_FOR_EACH (struct bt_flow_node *, node, apart) {
        some_leave |= node->leaves_scope;
        BT_FOR_EACH (struct bt_flow_node *, next, node->successors) {
            enum bt_arrival *arrival = &shapes->nodes[next->id].arrival;
            if (next == fork->post_dominator) {
                *arrival = BT_MAX(*arrival, BT_REJOINED);
            } else if (bt_map_add(&seen, next)) {
                bt_list_add(&apart, next);
                /* A dominator that comes after the fork has lost those lanes already. */
                if (next->dominator->order <= fork->order)
                    *arrival = BT_SPLIT;
            }
        }
    }
    if (some_leave)
        mark_divergent(shapes, fork->scope);
}

/* Work-items that take turns under a lock each find another value at one address. So across the
 * group, a load varies if it follows a synchronising instruction with no barrier in between. */
static void vary_synchronised_loads(struct bt_shapes *shapes, LLVMValueRef function)
{
    struct bt_list starts = {0};
    struct bt_map reached = {0};
    BT_FOR_CODE (inst, function)
        if (bt_synchronises(inst))
            bt_list_add(&starts, inst);
    BT_FOR_EACH (LLVMValueRef, inst, starts) {
        for (; inst && !bt_calls(inst, BT_BARRIER) && bt_map_add(&reached, inst);
             inst = LLVMGetNextInstruction(inst)) {
            if (LLVMIsALoadInst(inst) && bt_space_of(bt_address_of(inst)) != BT_CONSTANT)
                weaken(shapes, inst, BT_VARYING_SHAPE);
            for (unsigned i = 0; LLVMIsATerminatorInst(inst) && i < LLVMGetNumSuccessors(inst); i++)
                bt_list_add(&starts, LLVMGetFirstInstruction(LLVMGetSuccessor(inst, i)));
        }
    }
}

static bool visit_block(struct bt_shapes *shapes, struct bt_flow_node *node)
{
    bool changed = false;
    BT_FOR_INSTRUCTIONS (inst, node->block)
        changed |= weaken(shapes, inst,
                          LLVMIsAPHINode(inst) ? shape_of_phi(shapes, inst, node)
                                               : shape_of_instruction(shapes, inst));

    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(node->block);
    if (LLVMGetNumSuccessors(terminator) > 1 && !bt_is_uniform(shapes, terminator))
        mark_divergent(shapes, node);
    return changed;
}

/* Lanes leave a loop with different rounds' values, which only a phi at its exit can show. */
static void verify_closed_loops(const struct bt_flow *flow)
{
    BT_FOR_EACH (struct bt_flow_node *, node, flow->blocks)
        BT_FOR_INSTRUCTIONS (inst, node->block)
            BT_FOR_USES (use, inst) {
                const struct bt_flow_node *user = bt_flow_node_of(flow, bt_block_of_use(use));
                if (user && !bt_flow_contains(node->scope, user))
                    errx(EXIT_FAILURE, "a value leaves its loop without a phi");
            }
}

struct bt_shapes *bt_analyse_shapes(LLVMValueRef function, const struct bt_shape_options *options)
{
    struct bt_shapes *shapes = BT_NEW(struct bt_shapes, 1);
    shapes->options = *options;
    shapes->flow = bt_analyse_flow(function);
    if (bt_debug_options.verifies_each)
        verify_closed_loops(shapes->flow);
    shapes->nodes = BT_NEW(struct bt_node_shape, shapes->flow->nodes.count);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        weaken(shapes, LLVMGetParam(function, i), options->parameters[i]);
    if (options->across_group)
        vary_synchronised_loads(shapes, function);

    for (bool changed = true; changed;) {
        changed = false;
        BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks)
            changed |= visit_block(shapes, node);
    }
    return shapes;
}
