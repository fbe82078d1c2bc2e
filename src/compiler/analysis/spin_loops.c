#include "compiler/analysis/spin_loops.h"

/* What depends on one read, within the outermost loop around it. */
struct influence {
    const struct bt_flow *flow;
    const struct bt_flow_node *loop;
    struct bt_list values;
    struct bt_map seen;
};

static void reach(struct influence *influence, LLVMValueRef inst)
{
    const struct bt_flow_node *node =
        bt_flow_node_of(influence->flow, LLVMGetInstructionParent(inst));
    if (bt_flow_contains(influence->loop, node) && bt_map_add(&influence->seen, inst))
        bt_list_add(&influence->values, inst);
}

static bool may_be_private(LLVMValueRef pointer)
{
    struct bt_list roots = {0};
    bt_find_roots(pointer, &roots);
    BT_FOR_EACH (LLVMValueRef, root, roots)
        if (bt_space_of(root) == BT_PRIVATE || bt_space_of(root) == BT_GENERIC)
            return bt_space_of(pointer) == BT_PRIVATE || bt_space_of(pointer) == BT_GENERIC;
    return false;
}

static bool may_store_privately(LLVMValueRef inst)
{
    return LLVMIsAStoreInst(inst) ? may_be_private(bt_address_of(inst)) : bt_calls_subroutine(inst);
}

/* Follows a branch to where its paths meet. Returns whether one of them may leave a loop. */
static bool follow_branch(struct influence *influence, struct bt_flow_node *fork)
{
    struct bt_list decided = {0};
    bt_list_add(&decided, fork);
    BT_FOR_EACH (struct bt_flow_node *, node, decided) {
        if (node->leaves_scope || node->header)
            return true;
        BT_FOR_EACH (struct bt_flow_node *, next, node->successors) {
            bool is_decided = next != fork->post_dominator;
            BT_FOR_INSTRUCTIONS (inst, next->block)
                if (LLVMIsAPHINode(inst) || (is_decided && may_store_privately(inst)))
                    reach(influence, inst);
            if (is_decided)
                bt_list_add_once(&decided, next);
        }
    }
    return false;
}

static bool steers_its_loop(const struct bt_flow *flow, const struct bt_flow_node *node,
                            LLVMValueRef read)
{
    struct influence influence = {.flow = flow, .loop = node->scope};
    while (influence.loop->scope)
        influence.loop = influence.loop->scope;
    reach(&influence, read);
    BT_FOR_EACH (LLVMValueRef, inst, influence.values) {
        /* What goes through private memory is lost from sight. */
        if (may_store_privately(inst) ||
            (LLVMIsATerminatorInst(inst) &&
             follow_branch(&influence, bt_flow_node_of(flow, LLVMGetInstructionParent(inst)))))
            return true;
        BT_FOR_USES (use, inst)
            reach(&influence, LLVMGetUser(use));
    }
    return false;
}

struct bt_list bt_find_spin_loops(const struct bt_flow *flow)
{
    struct bt_list loops = {0};
    BT_FOR_EACH (struct bt_flow_node *, node, flow->blocks) {
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            if (!node->scope || !bt_synchronises(inst) || !steers_its_loop(flow, node, inst))
                continue;
            for (struct bt_flow_node *loop = node->scope; loop; loop = loop->scope)
                bt_list_add_once(&loops, loop);
        }
    }
    return loops;
}
