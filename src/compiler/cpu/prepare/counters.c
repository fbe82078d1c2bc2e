/* Gives back its 32 bits to the counter of `for (int i = id; i < n; i += get_global_size(0))`. LLVM
 * widens it for the sake of the step, and its stride would then need a guard in each round.
 *
 *   before:  %wide = phi i64 [%id], [%next];  %i = ashr (shl %wide, 32), 32;  %next = add %i, %size
 *   after:   %narrow = phi i32 [trunc %id], [add %narrow, trunc %size];  %i = sext %narrow
 */
#include "compiler/cpu/prepare/passes.h"

/* The only user of `value`, if that is this operation with this constant. */
static LLVMValueRef only_user(LLVMValueRef value, LLVMOpcode opcode, uint64_t constant)
{
    LLVMUseRef use = value ? LLVMGetFirstUse(value) : NULL;
    LLVMValueRef user = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
    bool matches = user && bt_opcode(user) == opcode &&
                   LLVMIsAConstantInt(LLVMGetOperand(user, 1)) &&
                   LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1)) == constant;
    return matches ? user : NULL;
}

static bool narrow(LLVMBuilderRef b, LLVMValueRef phi)
{
    LLVMValueRef with_sign = only_user(only_user(phi, LLVMShl, 32), LLVMAShr, 32);
    LLVMValueRef counter = with_sign ? with_sign : only_user(phi, LLVMAnd, UINT32_MAX);
    if (!counter || LLVMCountIncoming(phi) != 2 ||
        LLVMGetIncomingBlock(phi, 0) == LLVMGetIncomingBlock(phi, 1))
        return false;

    LLVMTypeRef word = bt_int_type(b, 32);
    LLVMPositionBuilderBefore(b, phi);
    LLVMValueRef fresh = LLVMBuildPhi(b, word, "");
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i)));
        bt_add_incoming(fresh, LLVMBuildTrunc(b, value, word, ""), LLVMGetIncomingBlock(phi, i));
    }
    LLVMPositionBuilderBefore(b, counter);
    LLVMValueRef extended = LLVMBuildIntCast2(b, fresh, LLVMTypeOf(phi), with_sign != NULL, "");
    bt_replace(counter, extended);

    BT_FOR_USES (use, extended) {
        LLVMValueRef sum = LLVMGetUser(use);
        if (bt_opcode(sum) != LLVMAdd)
            continue;
        LLVMPositionBuilderBefore(b, sum);
        LLVMValueRef step = LLVMGetOperand(sum, LLVMGetOperand(sum, 0) == extended);
        LLVMValueRef next = LLVMBuildAdd(b, fresh, LLVMBuildTrunc(b, step, word, ""), "");
        BT_FOR_USES (cut, sum)
            if (LLVMIsATruncInst(LLVMGetUser(cut)) && LLVMTypeOf(LLVMGetUser(cut)) == word)
                bt_replace(LLVMGetUser(cut), next);
    }
    return true;
}

void bt_narrow_counters(struct bt_kernel *k, LLVMValueRef function)
{
    bool any = false;
    BT_FOR_BLOCKS (block, function)
        BT_FOR_PHIS (phi, block)
            any |= LLVMTypeOf(phi) == bt_int_type(k->b, 64) && narrow(k->b, phi);
    if (any)
        bt_run_function_passes(k->machine, function, "adce,loop-mssa(licm)");
}
