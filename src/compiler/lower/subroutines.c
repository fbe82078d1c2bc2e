/* Makes subroutines, and hands them what a work-item knows.
 *
 *   before:  float f(float x) { return x * get_local_id(0); }            f(y)
 *   after:   float f.cl(ids and sizes..., float x) { return f(x); }      f.cl(ids and sizes..., y)
 *
 * A call passes 0 for what its callee never asks for, so that the caller is not taken to use it.
 * Those parameters are removed with the last optimisation.
 */
#include "compiler/lower/subroutines.h"

#include <llvm-c/DebugInfo.h>

typedef uint64_t parameter_set;
_Static_assert(BT_PARAM_ARGS <= 64, "each parameter has a bit");

/* Later passes give these their uses. */
static const parameter_set always_passed = 1ULL << BT_ITEM_LANE | 1ULL << BT_PARAM_LAUNCH |
                                           1ULL << BT_PARAM_STOP | 1ULL << BT_PARAM_PRIVATE;
static const parameter_set for_recursion = 1ULL << BT_ITEM_DEPTH | 1ULL << BT_ITEM_STACK_START;

static LLVMTypeRef subroutine_type(const struct bt_kernel *k, LLVMValueRef source)
{
    unsigned count = BT_PARAM_ARGS + LLVMCountParams(source);
    LLVMTypeRef *types = BT_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = bt_passed_type(k, LLVMTypeOf(i < BT_PARAM_ARGS
                                                    ? bt_param(k, i)
                                                    : LLVMGetParam(source, i - BT_PARAM_ARGS)));
    return LLVMFunctionType(bt_passed_type(k, bt_result_type(source)), types, count, false);
}

static void redirect(struct bt_kernel *k, LLVMValueRef call, LLVMValueRef subroutine)
{
    unsigned count = LLVMCountParams(subroutine);
    LLVMValueRef *args = BT_NEW(LLVMValueRef, count);
    LLVMPositionBuilderBefore(k->b, call);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(subroutine, i));
        args[i] = i < BT_PARAM_ARGS
                      ? LLVMConstNull(type)
                      : bt_cast_opaque(k, LLVMGetOperand(call, i - BT_PARAM_ARGS), type);
    }
    bt_replace(call, bt_cast_opaque(k, bt_call(k->b, subroutine, args, count), LLVMTypeOf(call)));
}

/* Inlining this call also makes the copies of structs that are passed by value. */
static void call_source(struct bt_kernel *k, LLVMValueRef subroutine, LLVMValueRef source)
{
    unsigned count = LLVMCountParams(source);
    LLVMValueRef *args = BT_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        args[i] = bt_cast_opaque(k, LLVMGetParam(subroutine, BT_PARAM_ARGS + i),
                                 LLVMTypeOf(LLVMGetParam(source, i)));
    LLVMValueRef result = bt_call(k->b, source, args, count);
    if (bt_is_kind(LLVMTypeOf(result), LLVMVoidTypeKind))
        LLVMBuildRetVoid(k->b);
    else
        LLVMBuildRet(k->b, bt_cast_opaque(k, result, bt_result_type(subroutine)));
}

void bt_make_subroutine(struct bt_kernel *k, LLVMValueRef source, bool is_recursive,
                        bool synchronises)
{
    struct bt_list calls = bt_calls_of(source);
    LLVMValueRef subroutine = bt_begin_function(k, subroutine_type(k, source));
    LLVMSetLinkage(subroutine, LLVMInternalLinkage);
    struct bt_span name = bt_source_name(source);
    bt_name_function(subroutine, name);
    bt_remark_at(k, calls.count ? calls.items[0] : NULL, "%.*s is called, not inlined",
                 (int)name.size, name.data);
    bt_add_attribute(subroutine, LLVMAttributeFunctionIndex, "convergent", 0);
    LLVMAddTargetDependentFunctionAttr(subroutine, BT_SUBROUTINE_ATTRIBUTE, "");
    if (is_recursive)
        LLVMAddTargetDependentFunctionAttr(subroutine, "bt-recursive", "");
    if (synchronises)
        LLVMAddTargetDependentFunctionAttr(subroutine, BT_SYNCHRONISES_ATTRIBUTE, "");
    bt_map_set(&k->debug_scopes, subroutine, LLVMGetSubprogram(source));

    call_source(k, subroutine, source);
    BT_FOR_EACH (LLVMValueRef, call, calls)
        redirect(k, call, subroutine);
    LLVMSetCurrentDebugLocation2(k->b, NULL);
}

struct bt_list bt_item_functions(const struct bt_kernel *k)
{
    struct bt_list functions = {0};
    bt_list_add(&functions, k->item);
    BT_FOR_FUNCTIONS (function, k->module)
        if (bt_is_subroutine(function))
            bt_list_add(&functions, function);
    return functions;
}

LLVMValueRef bt_trace_to_item(LLVMValueRef value)
{
    struct bt_list sources = {0};
    LLVMValueRef origin = NULL;
    bt_list_add(&sources, value);
    BT_FOR_EACH (LLVMValueRef, source, sources) {
        if (!LLVMIsAArgument(source) || !bt_is_subroutine(LLVMGetParamParent(source))) {
            if (origin)
                return value;
            origin = source;
            continue;
        }
        struct bt_list calls = bt_calls_of(LLVMGetParamParent(source));
        BT_FOR_EACH (LLVMValueRef, call, calls)
            bt_list_add_once(&sources, LLVMGetOperand(call, bt_index_of_parameter(source)));
    }
    return LLVMIsAArgument(origin) ? origin : value;
}

/* Adds to `pending` the callers that come to need more themselves. */
static void pass_to(LLVMValueRef subroutine, struct bt_list *pending)
{
    parameter_set wanted = always_passed | (bt_is_recursive(subroutine) ? for_recursion : 0);
    for (unsigned i = 0; i < BT_PARAM_ARGS; i++)
        wanted |= (parameter_set)(LLVMGetFirstUse(LLVMGetParam(subroutine, i)) != NULL) << i;

    struct bt_list calls = bt_calls_of(subroutine);
    BT_FOR_EACH (LLVMValueRef, call, calls) {
        LLVMValueRef caller = bt_function_of(call);
        bool asks_for_more = false;
        for (unsigned i = 0; i < BT_PARAM_ARGS; i++) {
            if (!(wanted >> i & 1))
                continue;
            asks_for_more |= !LLVMGetFirstUse(LLVMGetParam(caller, i));
            LLVMSetOperand(call, i, LLVMGetParam(caller, i));
        }
        if (asks_for_more && bt_is_subroutine(caller))
            bt_list_add(pending, caller);
    }
}

void bt_pass_item_parameters(struct bt_kernel *k)
{
    struct bt_list pending = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, pending)
        if (function != k->item)
            pass_to(function, &pending);
}

void bt_attach_debug_scope(struct bt_kernel *k, LLVMValueRef code, LLVMValueRef subroutine)
{
    /* Only one function can stand for it. */
    LLVMSetSubprogram(code, bt_map_get(&k->debug_scopes, subroutine));
    bt_map_set(&k->debug_scopes, subroutine, NULL);
}
