/* Finds the kernels that lanes cannot run in lockstep.
 *
 *   while (atomic_cmpxchg(lock, 0, 1) != 0) {}  ...;  atomic_xchg(lock, 0);
 *
 * The lane that gets the lock would wait at the loop's exit for the lanes that wait for the lock.
 * So no branch of a loop may depend on an atomic or volatile read in that loop.
 *
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/passes/kernel.h"

static bool reads_what_others_write(LLVMValueRef inst)
{
    return bt_address_of(inst) && !LLVMIsAStoreInst(inst) && !bt_is_plain_access(inst) &&
           bt_space_of(bt_address_of(inst)) != BT_PRIVATE;
}

static bool steers_its_loop(const struct bt_flow *flow, LLVMValueRef read)
{
    const struct bt_flow_node *loop = bt_flow_node_of(flow, LLVMGetInstructionParent(read))->scope;
    while (loop->scope)
        loop = loop->scope;
    struct bt_list reached = {0};
    struct bt_map seen = {0};
    bt_list_add(&reached, read);
    BT_FOR_EACH (LLVMValueRef, value, reached) {
        BT_FOR_USES (use, value) {
            LLVMValueRef user = LLVMGetUser(use);
            if (!bt_flow_contains(loop, bt_flow_node_of(flow, LLVMGetInstructionParent(user))))
                continue;
            bool is_kept = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value &&
                           bt_space_of(bt_address_of(user)) == BT_PRIVATE;
            if (is_kept || LLVMIsATerminatorInst(user))
                return true;
            if (bt_map_add(&seen, user))
                bt_list_add(&reached, user);
        }
    }
    return false;
}

struct bt_list bt_loops_that_may_wait(const struct bt_flow *flow)
{
    struct bt_list loops = {0};
    BT_FOR_EACH (struct bt_flow_node *, node, flow->blocks) {
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            if (!node->scope || !reads_what_others_write(inst) || !steers_its_loop(flow, inst))
                continue;
            for (struct bt_flow_node *loop = node->scope; loop; loop = loop->scope)
                bt_list_add_once(&loops, loop);
        }
    }
    return loops;
}
