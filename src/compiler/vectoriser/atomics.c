/* Where all lanes update one address, combines their operands and updates it once.
 *
 *   before:  %old = atomicrmw add ptr %counter, i32 %n
 *   after:   %first = atomicrmw add ptr %counter, i32 (sum of %n over the active lanes)
 *            %old = %first + (sum of %n over the active lanes before this one)
 */
#include "compiler/vectoriser/widener.h"

/* Returns the intrinsic that combines operands, and the operand that changes nothing; or NULL. */
static const char *reduction_of(LLVMValueRef inst, int64_t *neutral)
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

static LLVMValueRef sums_before(struct bt_widener *w, LLVMValueRef terms)
{
    LLVMValueRef sums = terms;
    int *indices = BT_NEW(int, w->lanes);
    for (unsigned gap = 1; gap < w->lanes; gap *= 2) {
        for (unsigned i = 0; i < w->lanes; i++)
            indices[i] = (int)(i < gap ? w->lanes : i - gap);
        LLVMValueRef shifted = bt_shuffle(w->b, sums, bt_int_like(sums, 0), indices, w->lanes);
        sums = LLVMBuildAdd(w->b, sums, shifted, "");
    }
    return LLVMBuildSub(w->b, sums, terms, "");
}

bool bt_combines_atomic(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    int64_t neutral;
    return LLVMIsAAtomicRMWInst(inst) && bt_is_uniform(shapes, bt_address_of(inst)) &&
           bt_is_kind(LLVMTypeOf(inst), LLVMIntegerTypeKind) && reduction_of(inst, &neutral) &&
           (!LLVMGetFirstUse(inst) || LLVMGetAtomicRMWBinOp(inst) == LLVMAtomicRMWBinOpAdd);
}

void bt_widen_atomic(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    if (!bt_combines_atomic(w->shapes, inst)) {
        bt_widen_per_lane(w, inst, parts);
        return;
    }
    int64_t neutral = 0;
    const char *reduction = reduction_of(inst, &neutral);
    LLVMValueRef terms = bt_vector_of(w, LLVMGetOperand(inst, 1));
    if (w->mask)
        terms = LLVMBuildSelect(w->b, w->mask, terms, bt_int_like(terms, neutral), "");
    LLVMValueRef operands[] = {
        bt_base_of(w, bt_address_of(inst)),
        bt_intrinsic(w->b, reduction, BT_TYPES(LLVMTypeOf(terms)), BT_VALUES(terms)),
    };
    LLVMValueRef first = bt_copy_with(w, inst, LLVMTypeOf(inst), operands);
    parts[0] = LLVMBuildAdd(w->b, bt_splat(w->b, first, w->lanes), sums_before(w, terms), "");
}
