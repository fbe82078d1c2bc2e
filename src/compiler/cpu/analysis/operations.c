#include "compiler/cpu/analysis/operations.h"

#include "compiler/ir/debug_options.h"

#include <math.h>

static struct bt_reduction of_integers(const char *intrinsic, LLVMValueRef inst, int64_t neutral)
{
    return (struct bt_reduction){intrinsic, bt_int_like(inst, neutral)};
}

static struct bt_reduction of_reals(const char *intrinsic, LLVMValueRef inst, double neutral)
{
    return (struct bt_reduction){intrinsic, LLVMConstReal(LLVMTypeOf(inst), neutral)};
}

static int64_t highest(LLVMValueRef inst)
{
    return (int64_t)(UINT64_MAX >> (65 - LLVMGetIntTypeWidth(LLVMTypeOf(inst))));
}

struct bt_reduction bt_atomic_reduction(LLVMValueRef inst)
{
    switch (LLVMGetAtomicRMWBinOp(inst)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub: return of_integers("llvm.vector.reduce.add", inst, 0);
    case LLVMAtomicRMWBinOpOr: return of_integers("llvm.vector.reduce.or", inst, 0);
    case LLVMAtomicRMWBinOpXor: return of_integers("llvm.vector.reduce.xor", inst, 0);
    case LLVMAtomicRMWBinOpAnd: return of_integers("llvm.vector.reduce.and", inst, -1);
    case LLVMAtomicRMWBinOpUMax: return of_integers("llvm.vector.reduce.umax", inst, 0);
    case LLVMAtomicRMWBinOpUMin: return of_integers("llvm.vector.reduce.umin", inst, -1);
    case LLVMAtomicRMWBinOpMax: return of_integers("llvm.vector.reduce.smax", inst, ~highest(inst));
    case LLVMAtomicRMWBinOpMin: return of_integers("llvm.vector.reduce.smin", inst, highest(inst));
    case LLVMAtomicRMWBinOpFAdd: return of_reals("llvm.vector.reduce.fadd", inst, -0.0);
    case LLVMAtomicRMWBinOpFMax: return of_reals("llvm.vector.reduce.fmax", inst, NAN);
    case LLVMAtomicRMWBinOpFMin: return of_reals("llvm.vector.reduce.fmin", inst, NAN);
    default: return (struct bt_reduction){0};
    }
}

/* A sum of halves would not be rounded at each step. */
bool bt_combines_atomic(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    return LLVMIsAAtomicRMWInst(inst) && bt_is_uniform(shapes, bt_address_of(inst)) &&
           !bt_is_half(inst) && bt_atomic_reduction(inst).intrinsic &&
           (!LLVMGetFirstUse(inst) || LLVMGetAtomicRMWBinOp(inst) == LLVMAtomicRMWBinOpAdd) &&
           !bt_is_skipped("combine-atomics");
}

bool bt_adds_to_local_row(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    if (!LLVMIsAAtomicRMWInst(inst) || LLVMGetAtomicRMWBinOp(inst) != LLVMAtomicRMWBinOpAdd)
        return false;
    struct bt_shape shape = bt_shape_of(shapes, bt_address_of(inst));
    return bt_space_of(bt_address_of(inst)) == BT_LOCAL && shape.certainty == BT_PROVEN &&
           8 * shape.stride == LLVMGetIntTypeWidth(LLVMTypeOf(inst)) &&
           !bt_is_skipped("add-local-rows");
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
