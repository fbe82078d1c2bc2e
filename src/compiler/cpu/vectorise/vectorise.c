#include "compiler/cpu/vectorise/vectorise.h"

#include "compiler/cpu/analysis/poison.h"
#include "compiler/cpu/vectorise/control.h"
#include "compiler/cpu/vectorise/instructions.h"

/* Returns a widener that is about to write the entry block of `wide`. */
static struct bt_widener begin(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                               struct bt_callees *callees, LLVMValueRef wide)
{
    LLVMContextRef context = LLVMGetValueContext(wide);
    struct bt_widener w = {.target = target,
                           .shapes = shapes,
                           .callees = callees,
                           .make_parts = bt_make_parts,
                           .b = LLVMCreateBuilderInContext(context),
                           .lanes = shapes->options.lanes,
                           .possible_poison = bt_find_possible_poison(shapes)};
    LLVMSetLinkage(wide, LLVMInternalLinkage);
    bt_configure_function(&target->machine, wide);
    LLVMPositionBuilderAtEnd(w.b, LLVMAppendBasicBlockInContext(context, wide, ""));
    return w;
}

void bt_vectorise_callee(const struct bt_subtarget *target, const struct bt_callee *form,
                         LLVMValueRef function, const struct bt_shapes *shapes,
                         struct bt_callees *callees)
{
    struct bt_widener w = begin(target, shapes, callees, form->wide);
    bt_receive_arguments(&w, form, function);
    LLVMValueRef *parts = bt_widen_body(&w, function);
    unsigned count = bt_part_count(bt_result_type(function));
    if (count > 1)
        LLVMBuildAggregateRet(w.b, parts, count);
    else if (count == 1)
        LLVMBuildRet(w.b, parts[0]);
    else
        LLVMBuildRetVoid(w.b);
    LLVMDisposeBuilder(w.b);
}

LLVMValueRef bt_vectorise(const struct bt_subtarget *target, LLVMValueRef function,
                          const struct bt_shapes *shapes, LLVMValueRef live_lanes,
                          struct bt_callees *callees)
{
    LLVMValueRef wide =
        LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
    struct bt_widener w = begin(target, shapes, callees, wide);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        bt_wide_of(&w, LLVMGetParam(function, i))->base = LLVMGetParam(wide, i);
    if (live_lanes) {
        LLVMTypeRef i32 = bt_int_type(w.b, 32);
        LLVMValueRef count = LLVMBuildTrunc(w.b, bt_base_of(&w, live_lanes), i32, "");
        w.mask = LLVMBuildICmp(w.b, LLVMIntSLT, bt_steps(i32, w.lanes, 1),
                               bt_splat(w.b, count, w.lanes), "live");
    }
    bt_widen_body(&w, function);
    LLVMBuildRetVoid(w.b);
    LLVMDisposeBuilder(w.b);
    return wide;
}
