/* Kernels for GPUs spell out arithmetic on vectors element by element. Put together again, it can
 * have the layout of aos.h; the other layout takes it apart anyway.
 *
 *   before:  c.x += a.x * b; c.y += a.y * b; c.z += a.z * b; c.w += a.w * b;
 *   after:   c += a * b;
 */
#include "compiler/cpu/prepare/passes.h"
#include "compiler/ir/vectors.h"

enum { MAX_LENGTH = 16, MAX_DEPTH = 24 };

struct elements {
    unsigned count;
    LLVMValueRef at[MAX_LENGTH];
};

static bool has_index(LLVMValueRef inst, unsigned index)
{
    LLVMValueRef own = LLVMGetOperand(inst, bt_operand_count(inst) - 1);
    return LLVMIsAConstantInt(own) && LLVMConstIntGetZExtValue(own) == index;
}

/* Those that a row of insertions puts into a vector, in order. None if that is not all of them. */
static struct elements inserted_into(LLVMValueRef last)
{
    struct elements all = {.count = bt_length_of(last)};
    for (unsigned i = all.count; i-- > 0; last = LLVMGetOperand(last, 0)) {
        if (i >= MAX_LENGTH || !LLVMIsAInsertElementInst(last) || !has_index(last, i))
            return (struct elements){0};
        all.at[i] = LLVMGetOperand(last, 1);
    }
    return all;
}

static struct elements operands_of(const struct elements *all, unsigned index)
{
    struct elements operands = {.count = all->count};
    for (unsigned i = 0; i < all->count; i++)
        operands.at[i] = LLVMGetOperand(all->at[i], index);
    return operands;
}

static bool are_the_same(const struct elements *all)
{
    for (unsigned i = 1; i < all->count; i++)
        if (all->at[i] != all->at[0])
            return false;
    return true;
}

/* The vector that they all are, or NULL. */
static LLVMValueRef source_of(const struct elements *all)
{
    for (unsigned i = 0; i < all->count; i++)
        if (!LLVMIsAExtractElementInst(all->at[i]) || !has_index(all->at[i], i))
            return NULL;
    struct elements sources = operands_of(all, 0);
    return are_the_same(&sources) && bt_length_of(sources.at[0]) == all->count ? sources.at[0]
                                                                               : NULL;
}

/* What serves others too, or was made in another loop, would be done twice. */
static bool is_like(LLVMValueRef inst, LLVMValueRef first, LLVMBasicBlockRef block)
{
    bool is_arithmetic = (LLVMIsABinaryOperator(inst) && !bt_is_division(inst)) ||
                         bt_calls(inst, "llvm.fmuladd.") || bt_calls(inst, "llvm.fma.");
    return is_arithmetic && bt_opcode(inst) == bt_opcode(first) &&
           (!LLVMIsACallInst(inst) || LLVMGetCalledValue(inst) == LLVMGetCalledValue(first)) &&
           LLVMGetInstructionParent(inst) == block && !LLVMGetNextUse(LLVMGetFirstUse(inst));
}

static bool can_pack(const struct elements *all, LLVMBasicBlockRef block, unsigned depth)
{
    if (source_of(all) || are_the_same(all))
        return depth > 0;
    for (unsigned i = 0; i < all->count; i++)
        if (depth == MAX_DEPTH || !is_like(all->at[i], all->at[0], block))
            return false;
    for (unsigned i = 0; i < bt_operand_count(all->at[0]); i++) {
        struct elements operands = operands_of(all, i);
        if (!can_pack(&operands, block, depth + 1))
            return false;
    }
    return true;
}

static void keep_common_flags(LLVMValueRef packed, const struct elements *all)
{
    if (!LLVMIsAInstruction(packed) || !LLVMCanValueUseFastMathFlags(packed))
        return;
    LLVMFastMathFlags flags = LLVMFastMathAll;
    for (unsigned i = 0; i < all->count; i++)
        flags &= LLVMGetFastMathFlags(all->at[i]);
    LLVMSetFastMathFlags(packed, flags);
}

static LLVMValueRef pack(LLVMBuilderRef b, const struct elements *all)
{
    LLVMValueRef first = all->at[0], operands[3] = {NULL};
    if (source_of(all))
        return source_of(all);
    if (are_the_same(all))
        return bt_splat(b, first, all->count);
    for (unsigned i = 0; i < bt_operand_count(first); i++) {
        struct elements each = operands_of(all, i);
        operands[i] = pack(b, &each);
    }
    LLVMValueRef packed = LLVMIsACallInst(first)
                              ? bt_call_overload(b, first, LLVMTypeOf(operands[0]), operands)
                              : LLVMBuildBinOp(b, bt_opcode(first), operands[0], operands[1], "");
    keep_common_flags(packed, all);
    return packed;
}

void bt_pack_elements(struct bt_kernel *k)
{
    bool any = false;
    BT_FOR_CODE (inst, k->item) {
        struct elements all =
            LLVMIsAInsertElementInst(inst) ? inserted_into(inst) : (struct elements){0};
        if (all.count < 2 || !can_pack(&all, LLVMGetInstructionParent(inst), 0))
            continue;
        LLVMPositionBuilderBefore(k->b, inst);
        bt_replace(inst, pack(k->b, &all));
        any = true;
    }
    if (any)
        bt_run_function_passes(k->machine, k->item, "dce,early-cse");
}
