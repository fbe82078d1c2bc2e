#include "compiler/vectoriser/vectoriser.h"

#include "compiler/vectoriser/widener.h"

#include <stdio.h>
#include <string.h>

void bt_scalarise(const struct bt_target *target, LLVMValueRef function)
{
    bt_run_function_passes(target, function, "scalarizer,early-cse,adce");
}

void bt_canonicalise_flow(const struct bt_target *target, LLVMValueRef function)
{
    bt_run_function_passes(target, function, "unreachableblockelim,lower-switch,mergereturn");
    /* LLVM 22 loses a phi's value where one branch leads to two entries of a cycle. */
    if (bt_has_irreducible_cycle(function))
        bt_run_function_passes(target, function, "break-crit-edges,fix-irreducible");
    bt_run_function_passes(target, function, "loop-simplify,lcssa");
}

/* Returns a widener that is about to write the entry block of `wide`. */
static struct bt_widener begin(const struct bt_target *target, const struct bt_shapes *shapes,
                               LLVMValueRef wide)
{
    LLVMContextRef context = LLVMGetValueContext(wide);
    struct bt_widener w = {.target = target,
                           .shapes = shapes,
                           .b = LLVMCreateBuilderInContext(context),
                           .lanes = shapes->options.lanes,
                           .possible_poison = bt_find_possible_poison(shapes)};
    LLVMSetLinkage(wide, LLVMInternalLinkage);
    bt_target_adopt_function(target, wide);
    LLVMPositionBuilderAtEnd(w.b, LLVMAppendBasicBlockInContext(context, wide, ""));
    return w;
}

static bool is_scalar_number(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMIntegerTypeKind) || bt_is_kind(type, LLVMFloatTypeKind) ||
           bt_is_kind(type, LLVMDoubleTypeKind);
}

bool bt_is_function_of_scalars(LLVMValueRef function)
{
    if (!LLVMIsAFunction(function) || LLVMIsDeclaration(function) ||
        !is_scalar_number(LLVMGetReturnType(LLVMGlobalGetValueType(function))))
        return false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (!is_scalar_number(LLVMTypeOf(LLVMGetParam(function, i))))
            return false;
    BT_FOR_CODE (inst, function)
        if (LLVMIsAAllocaInst(inst))
            return false;
    return true;
}

static void define_wide_callee(const struct bt_widener *caller, LLVMValueRef callee,
                               LLVMValueRef wide)
{
    unsigned count = LLVMCountParams(callee);
    struct bt_shape *parameters = BT_NEW(struct bt_shape, count);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = BT_VARYING_SHAPE;
    LLVMValueRef scalar = bt_clone_function(callee);
    bt_scalarise(caller->target, scalar);
    bt_canonicalise_flow(caller->target, scalar);
    struct bt_shape_options options = {.lanes = caller->lanes, .parameters = parameters};

    struct bt_widener w = begin(caller->target, bt_analyse_shapes(scalar, &options), wide);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef *parts = BT_NEW(LLVMValueRef, 1);
        parts[0] = LLVMGetParam(wide, i);
        bt_wide_of(&w, LLVMGetParam(scalar, i))->parts = parts;
    }
    w.mask = LLVMGetParam(wide, count);
    LLVMBuildRet(w.b, bt_widen_body(&w, scalar));
    LLVMDisposeBuilder(w.b);
    LLVMDeleteFunction(scalar);
}

LLVMValueRef bt_widen_callee(const struct bt_widener *caller, LLVMValueRef callee)
{
    if (!bt_is_function_of_scalars(callee))
        return NULL;
    LLVMModuleRef module = LLVMGetGlobalParent(callee);
    size_t room = strlen(bt_name(callee)) + sizeof ".x64";
    char *name = BT_NEW(char, room);
    snprintf(name, room, "%s.x%u", bt_name(callee), caller->lanes);
    LLVMValueRef wide = LLVMGetNamedFunction(module, name);
    if (wide)
        return wide;

    unsigned count = LLVMCountParams(callee);
    LLVMTypeRef *types = BT_NEW(LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        types[i] = bt_wide_type(caller, LLVMTypeOf(LLVMGetParam(callee, i)));
    types[count] = bt_wide_type(caller, bt_int_type(caller->b, 1));
    LLVMTypeRef result = bt_wide_type(caller, LLVMGetReturnType(LLVMGlobalGetValueType(callee)));
    wide = LLVMAddFunction(module, name, LLVMFunctionType(result, types, count + 1, false));
    bt_add_attribute(wide, LLVMAttributeFunctionIndex, "noinline", 0);
    bt_add_attribute(wide, LLVMAttributeFunctionIndex, "willreturn", 0);
    bt_add_attribute(wide, LLVMAttributeFunctionIndex, "memory", 0);
    define_wide_callee(caller, callee, wide);
    return wide;
}

LLVMValueRef bt_vectorise(const struct bt_target *target, LLVMValueRef function,
                          const struct bt_shapes *shapes, LLVMValueRef live_lanes)
{
    LLVMValueRef wide =
        LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
    struct bt_widener w = begin(target, shapes, wide);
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
