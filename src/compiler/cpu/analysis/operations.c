#include "compiler/cpu/analysis/operations.h"

#include "compiler/ir/debug_options.h"

const char *bt_atomic_reduction(LLVMValueRef inst, int64_t *neutral)
{
    int64_t highest = (int64_t)(UINT64_MAX >> (65 - LLVMGetIntTypeWidth(LLVMTypeOf(inst))));
    switch (LLVMGetAtomicRMWBinOp(inst)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub: *neutral = 0; return "llvm.vector.reduce.add";
    case LLVMAtomicRMWBinOpOr: *neutral = 0; return "llvm.vector.reduce.or";
    case LLVMAtomicRMWBinOpXor: *neutral = 0; return "llvm.vector.reduce.xor";
    case LLVMAtomicRMWBinOpAnd: *neutral = -1; return "llvm.vector.reduce.and";
    case LLVMAtomicRMWBinOpUMax: *neutral = 0; return "llvm.vector.reduce.umax";
    case LLVMAtomicRMWBinOpUMin: *neutral = -1; return "llvm.vector.reduce.umin";
    case LLVMAtomicRMWBinOpMax: *neutral = -highest - 1; return "llvm.vector.reduce.smax";
    case LLVMAtomicRMWBinOpMin: *neutral = highest; return "llvm.vector.reduce.smin";
    default: return NULL;
    }
}

bool bt_combines_atomic(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    int64_t neutral;
    return LLVMIsAAtomicRMWInst(inst) && bt_is_uniform(shapes, bt_address_of(inst)) &&
           bt_is_kind(LLVMTypeOf(inst), LLVMIntegerTypeKind) &&
           bt_atomic_reduction(inst, &neutral) &&
           (!LLVMGetFirstUse(inst) || LLVMGetAtomicRMWBinOp(inst) == LLVMAtomicRMWBinOpAdd) &&
           !bt_is_skipped("combine-atomics");
}

enum bt_division_method bt_division_method(const struct bt_subtarget *target, LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(inst);
    LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetOperand(inst, 1));
    if (!bt_is_kind(type, LLVMIntegerTypeKind) || bt_is_skipped("divide-as-reals"))
        return constant ? BT_DIVIDE_BY_LLVM : BT_DIVIDE_PER_LANE;
    /* Only AVX-512 converts 64-bit integers, and nothing has their high product, which LLVM needs
     * for a constant. */
    if (LLVMGetIntTypeWidth(type) == 64 && target->has_mask_registers) {
        uint64_t divisor = constant ? LLVMConstIntGetZExtValue(constant) : 0;
        return __builtin_popcountll(divisor) == 1 ? BT_DIVIDE_BY_LLVM : BT_DIVIDE_AS_REALS;
    }
    if (constant)
        return BT_DIVIDE_BY_LLVM;
    return LLVMGetIntTypeWidth(type) <= 32 ? BT_DIVIDE_AS_REALS : BT_DIVIDE_PER_LANE;
}
