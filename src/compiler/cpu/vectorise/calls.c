#include "compiler/cpu/vectorise/calls.h"

#include "compiler/cpu/analysis/operations.h"
#include "compiler/cpu/vectorise/callees.h"
#include "compiler/cpu/vectorise/emitter/per_lane.h"
#include "compiler/cpu/x86/intrinsics.h"

LLVMValueRef bt_widen_cross_lane(struct bt_widener *w, LLVMValueRef call)
{
    LLVMBuilderRef b = w->b;
    LLVMValueRef values = LLVMBuildFreeze(b, bt_vector_of(w, LLVMGetOperand(call, 0)), "");
    if (bt_calls(call, "__bt_ballot"))
        return LLVMBuildZExt(b, bt_mask_bits(w, bt_and(b, w->mask, values)), LLVMTypeOf(call), "");

    LLVMValueRef source = LLVMGetOperand(call, 1);
    bool is_broadcast = bt_is_uniform(w->shapes, source);
    source = LLVMBuildFreeze(b, is_broadcast ? bt_base_of(w, source) : bt_vector_of(w, source), "");
    source = LLVMBuildAnd(b, source, bt_int_like(source, w->lanes - 1), "");

    /* The back end knows this as a permutation by variable indices. */
    LLVMValueRef *picked = BT_NEW(LLVMValueRef, w->lanes);
    bt_split_parts(b, source, picked);
    for (unsigned i = 0; i < bt_length_of(source); i++)
        picked[i] = LLVMBuildExtractElement(b, values, picked[i], "");
    return bt_join_parts(b, LLVMTypeOf(source), picked);
}

LLVMValueRef bt_call_wide(struct bt_widener *w, LLVMValueRef call, LLVMValueRef wide)
{
    unsigned count = LLVMCountParams(wide);
    LLVMValueRef *args = BT_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        if (bt_is_kind(LLVMTypeOf(LLVMGetParam(wide, i)), LLVMVectorTypeKind))
            args[i] = bt_vector_of(w, LLVMGetOperand(call, i));
        else
            args[i] = LLVMGetOperand(call, i);
    }
    LLVMValueRef result = bt_call(w->b, wide, args, count);
    if (LLVMCanValueUseFastMathFlags(call))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(call));
    return result;
}

void bt_widen_call(struct bt_widener *w, LLVMValueRef call, LLVMValueRef *parts)
{
    if (bt_is_cross_lane(call)) {
        parts[0] = bt_widen_cross_lane(w, call);
        return;
    }
    if (bt_is_estimate(call)) {
        parts[0] = bt_x86_estimate(w->target, w->b, call, bt_vector_of(w, LLVMGetOperand(call, 0)));
        return;
    }
    LLVMValueRef wide = bt_involves_vectors(call) ? NULL : bt_widen_intrinsic(call, w->lanes);
    if (wide)
        parts[0] = bt_call_wide(w, call, wide);
    else if (bt_has_vector_form(call))
        bt_call_vector_form(w, call, parts);
    else
        bt_widen_per_lane(w, call, parts);
}
