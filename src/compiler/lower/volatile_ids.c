/* Kernels for GPUs declare an index `volatile` to have it worked out again instead of kept in a
 * register. Here that would hide every stride. Nothing else can see such a variable.
 *
 *   before:  volatile int tid = get_local_id(0) + 8 * get_local_id(1);
 *   after:   int tid = ...;
 *
 * Other volatile variables stay, since they may be there to keep a loop or a rounding.
 */
#include "compiler/lower/passes.h"

enum { MAX_DEPTH = 6 };

static bool follows_ids(const struct bt_kernel *k, LLVMValueRef value, unsigned depth)
{
    for (unsigned d = 0; d < 3; d++)
        if (value == bt_param(k, BT_ITEM_LOCAL_ID + d) ||
            value == bt_param(k, BT_ITEM_GLOBAL_ID + d))
            return true;
    if (depth == MAX_DEPTH || (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value)))
        return false;
    for (unsigned i = 0; i < bt_operand_count(value); i++)
        if (follows_ids(k, LLVMGetOperand(value, i), depth + 1))
            return true;
    return false;
}

/* Set once, and otherwise only read. */
static bool is_volatile_id(const struct bt_kernel *k, LLVMValueRef variable)
{
    unsigned stores = 0;
    BT_FOR_USES (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user)) {
            if (stores++ > 0 || !follows_ids(k, LLVMGetOperand(user, 0), 0))
                return false;
        } else if (!LLVMIsALoadInst(user) && !bt_calls(user, "llvm.lifetime.")) {
            return false;
        }
    }
    return stores == 1 && bt_is_kind(LLVMGetAllocatedType(variable), LLVMIntegerTypeKind);
}

void bt_promote_volatile_ids(struct bt_kernel *k)
{
    bool any = false;
    BT_FOR_INSTRUCTIONS (variable, LLVMGetEntryBasicBlock(k->item)) {
        if (!LLVMIsAAllocaInst(variable) || !is_volatile_id(k, variable))
            continue;
        BT_FOR_USES (use, variable)
            if (bt_address_of(LLVMGetUser(use)))
                LLVMSetVolatile(LLVMGetUser(use), false);
        any = true;
    }
    if (any)
        bt_run_function_passes(k->machine, k->item, "mem2reg");
}
