#include "compiler/spirv/calls.h"

#include "compiler/builtins/library.h"
#include "compiler/ir/ir.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ARGUMENTS = 8, MAX_NAME = 96 };

struct call {
    LLVMBuilderRef b;
    LLVMValueRef callee; /* as the translator declared it */
    char name[MAX_NAME]; /* of the built-in that stands for it */
    LLVMValueRef args[MAX_ARGUMENTS];
    unsigned count;
};

static bool is_named(LLVMValueRef function, const char *word)
{
    struct bt_span name = bt_source_name(function);
    return memmem(name.data, name.size, word, strlen(word)) != NULL;
}

/* The mangled types of the parameters. */
static const char *signature_of(LLVMValueRef function)
{
    struct bt_span name = bt_source_name(function);
    return name.data + name.size;
}

/* Calls the overload for these arguments whose parameters are spelled most like `signature`. */
static LLVMValueRef call_overload(struct call *call, LLVMTypeRef result, const char *signature)
{
    LLVMTypeRef parameters[MAX_ARGUMENTS];
    for (unsigned i = 0; i < call->count; i++)
        parameters[i] = LLVMTypeOf(call->args[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, call->count, false);
    const char *name = bt_find_overload(call->name, type, signature);
    if (!name)
        return NULL;

    LLVMModuleRef module = LLVMGetGlobalParent(call->callee);
    LLVMValueRef function = LLVMGetOrInsertFunction(module, name, strlen(name), type);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    LLVMValueRef made = LLVMBuildCall2(call->b, type, function, call->args, call->count, "");
    LLVMSetInstructionCallConv(made, LLVMSPIRFUNCCallConv);
    return made;
}

/* ---- Functions of groups, whose first arguments have the type of their result ---- */

/* The identities of minimum and maximum are those of the wider type, so results are clamped. */
static LLVMValueRef narrow(const struct call *call, LLVMValueRef wide, LLVMTypeRef type,
                           bool is_signed)
{
    LLVMBuilderRef b = call->b;
    if (bt_is_kind(type, LLVMHalfTypeKind))
        return LLVMBuildFPTrunc(b, wide, type, "");
    if (LLVMGetIntTypeWidth(type) == 1)
        return LLVMBuildIsNotNull(b, wide, "");
    if (is_named(call->callee, "exclusive_m") && !is_named(call->callee, "_mul")) {
        int64_t top = ((int64_t)1 << (LLVMGetIntTypeWidth(type) - is_signed)) - 1;
        LLVMTypeRef word = LLVMTypeOf(wide);
        wide = bt_intrinsic(b, is_signed ? "llvm.smin" : "llvm.umin", BT_TYPES(word),
                            BT_VALUES(wide, bt_int_like(wide, top)));
        if (is_signed)
            wide = bt_intrinsic(b, "llvm.smax", BT_TYPES(word),
                                BT_VALUES(wide, bt_int_like(wide, -top - 1)));
    }
    return LLVMBuildTrunc(b, wide, type, "");
}

static LLVMValueRef call_widened(struct call call, LLVMTypeRef type, char mangled)
{
    bool is_half = bt_is_kind(type, LLVMHalfTypeKind), is_signed = strchr("acs", mangled) != NULL;
    if (!is_half && (!bt_is_kind(type, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(type) >= 32))
        return NULL;

    LLVMContextRef context = LLVMGetTypeContext(type);
    LLVMTypeRef word = is_half ? LLVMFloatTypeInContext(context) : LLVMInt32TypeInContext(context);
    LLVMOpcode widening = is_half ? LLVMFPExt : is_signed ? LLVMSExt : LLVMZExt;
    for (unsigned i = 0; i < call.count && LLVMTypeOf(call.args[i]) == type; i++)
        call.args[i] = LLVMBuildCast(call.b, widening, call.args[i], word, "");
    LLVMValueRef wide = call_overload(&call, word, is_signed ? "i" : "j");
    return wide ? narrow(&call, wide, type, is_signed) : NULL;
}

static LLVMValueRef call_for_scalar(struct call *call, LLVMTypeRef type, const char *signature)
{
    LLVMValueRef result = call_overload(call, type, signature);
    return result ? result : call_widened(*call, type, *signature);
}

static LLVMValueRef call_for_elements(const struct call *call, LLVMTypeRef type)
{
    const char *element = strchr(signature_of(call->callee), '_'); /* as in Dv4_f */
    LLVMValueRef vector = LLVMGetPoison(type);
    for (unsigned e = 0; element && e < LLVMGetVectorSize(type); e++) {
        struct call one = *call;
        LLVMValueRef index = bt_i32(call->b, e);
        for (unsigned i = 0; i < one.count && LLVMTypeOf(one.args[i]) == type; i++)
            one.args[i] = LLVMBuildExtractElement(one.b, one.args[i], index, "");
        LLVMValueRef result = call_for_scalar(&one, LLVMGetElementType(type), element + 1);
        if (!result)
            return NULL;
        vector = LLVMBuildInsertElement(call->b, vector, result, index, "");
    }
    return element ? vector : NULL;
}

static LLVMValueRef call_for_any_type(struct call *call, LLVMTypeRef type)
{
    const char *signature = signature_of(call->callee);
    LLVMValueRef result = call_for_scalar(call, type, signature);
    return result || !bt_is_kind(type, LLVMVectorTypeKind) ? result : call_for_elements(call, type);
}

static bool replace_word(char name[MAX_NAME], const char *word, const char *replacement)
{
    char old[MAX_NAME];
    memcpy(old, name, sizeof old);
    const char *at = strstr(old, word);
    return at && snprintf(name, MAX_NAME, "%.*s%s%s", (int)(at - old), old, replacement,
                          at + strlen(word)) < MAX_NAME;
}

/* OpenCL C has some operations of sub-groups only in the form for those that may have diverged. */
static LLVMValueRef call_for_group(struct call *call, LLVMTypeRef type)
{
    replace_word(call->name, "_bitwise_", "_");
    LLVMValueRef result = call_for_any_type(call, type);
    if (!result && replace_word(call->name, "sub_group_", "sub_group_non_uniform_"))
        result = call_for_any_type(call, type);
    return result;
}

/* ---- OpUMulExtended and OpSMulExtended, which the translator leaves as they are ---- */

static LLVMValueRef multiply_extended(const struct call *call)
{
    LLVMBuilderRef b = call->b;
    LLVMValueRef x = call->args[1], y = call->args[2];
    LLVMTypeRef type = LLVMTypeOf(x);
    unsigned bits = LLVMGetIntTypeWidth(bt_scalar_type(type));
    LLVMTypeRef twice = bt_int_type(b, 2 * bits);
    if (bt_is_kind(type, LLVMVectorTypeKind))
        twice = LLVMVectorType(twice, LLVMGetVectorSize(type));

    LLVMOpcode widening = is_named(call->callee, "SMul") ? LLVMSExt : LLVMZExt;
    LLVMValueRef product = LLVMBuildMul(b, LLVMBuildCast(b, widening, x, twice, ""),
                                        LLVMBuildCast(b, widening, y, twice, ""), "");
    LLVMValueRef high = LLVMBuildLShr(b, product, bt_int_like(product, bits), "");
    LLVMBuildStore(b, LLVMBuildTrunc(b, product, type, ""), call->args[0]);
    return LLVMBuildStore(b, LLVMBuildTrunc(b, high, type, ""),
                          LLVMBuildGEP2(b, type, call->args[0], BT_VALUES(bt_i32(b, 1)), ""));
}

/* ---- Finding them ---- */

static LLVMValueRef make_call(struct call *call, LLVMTypeRef type)
{
    /* LLVM's own SPIR-V target writes the stride of a plain copy in 32 bits. */
    if (is_named(call->callee, "_strided_copy") && call->count == 5 &&
        LLVMTypeOf(call->args[3]) == bt_int_type(call->b, 32))
        call->args[3] = LLVMBuildZExt(call->b, call->args[3], bt_int_type(call->b, 64), "");
    if (is_named(call->callee, "__spirv_") && is_named(call->callee, "MulExtended"))
        return call->count == 3 ? multiply_extended(call) : NULL;

    return is_named(call->callee, "_group_")
               ? call_for_group(call, type)
               : call_overload(call, type, signature_of(call->callee));
}

static void resolve(LLVMBuilderRef b, LLVMValueRef inst)
{
    struct call call = {
        .b = b, .callee = LLVMGetCalledValue(inst), .count = bt_operand_count(inst)};
    struct bt_span name = bt_source_name(call.callee);
    if (call.count > MAX_ARGUMENTS || name.size >= MAX_NAME)
        return;
    memcpy(call.name, name.data, name.size);
    for (unsigned i = 0; i < call.count; i++)
        call.args[i] = LLVMGetOperand(inst, i);
    LLVMPositionBuilderBefore(b, inst);
    LLVMValueRef result = make_call(&call, LLVMTypeOf(inst));
    if (result)
        bt_replace(inst, result);
}

void bt_resolve_calls(LLVMModuleRef module)
{
    LLVMBuilderRef b = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    BT_FOR_FUNCTIONS (function, module) {
        const char *name = bt_name(function);
        if (!LLVMIsDeclaration(function) || strncmp(name, "_Z", 2) != 0 || bt_library_defines(name))
            continue;
        struct bt_list calls = bt_calls_of(function);
        BT_FOR_EACH (LLVMValueRef, call, calls)
            resolve(b, call);
    }
    LLVMDisposeBuilder(b);
    bt_arena_free_all();
}
