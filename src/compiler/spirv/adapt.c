#include "compiler/spirv/adapt.h"

#include "abi/kernel.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/ir.h"
#include "compiler/spirv/calls.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

/* Clang's, which the translator spells differently. */
#define TRIPLE "spir64"
#define LAYOUT                                                                                     \
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"

#define DIVISION_ULPS 2.5 /* of the standard, for floats */

/* LLVM's own SPIR-V target writes these for the likes of convert_uint(int). */
static void drop_empty_conversions(LLVMModuleRef module)
{
    BT_FOR_FUNCTIONS (function, module)
        BT_FOR_CODE (inst, function)
            if (LLVMIsACastInst(inst) && LLVMTypeOf(inst) == LLVMTypeOf(LLVMGetOperand(inst, 0)) &&
                inst != LLVMGetOperand(inst, 0))
                bt_replace(inst, LLVMGetOperand(inst, 0));
}

/* That target also keeps a private variable's alignment in a signed byte. So 128 arrives as 2^31,
 * and anything more as 0. */
static void mend_alignments(LLVMModuleRef module)
{
    BT_FOR_FUNCTIONS (function, module)
        BT_FOR_CODE (inst, function) {
            if (!LLVMIsAAllocaInst(inst))
                continue;
            if (LLVMGetAlignment(inst) == 1U << 31)
                LLVMSetAlignment(inst, 128);
            else if (LLVMGetAlignment(inst) == 0)
                LLVMSetAlignment(inst, BT_MAX_VARIABLE_ALIGNMENT);
        }
}

static bool verify(LLVMModuleRef module, struct bt_buffer *log)
{
    if (!LLVMVerifyModule(module, LLVMReturnStatusAction, NULL))
        return true;

    /* A kernel can run without that. */
    LLVMStripModuleDebugInfo(module);
    char *faults = NULL;
    bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &faults);
    if (is_broken)
        bt_buffer_printf(log, "error: the SPIR-V module is not valid: %.1000s\n", faults);
    else
        bt_buffer_printf(log, "warning: the debugging information is not valid, and is ignored\n");
    LLVMDisposeMessage(faults);
    return !is_broken;
}

static LLVMFastMathFlags leave_given(LLVMModuleRef module, unsigned options)
{
    static const char contracts[] = "opencl.enable.FP_CONTRACT"; /* no kernel has ContractionOff */
    LLVMFastMathFlags flags = 0;
    if (LLVMGetNamedMetadata(module, contracts, strlen(contracts)))
        flags |= LLVMFastMathAllowContract;
    if (options & BT_OPTION_NO_SIGNED_ZEROS)
        flags |= LLVMFastMathNoSignedZeros;
    if (options & BT_OPTION_FINITE_MATH)
        flags |= LLVMFastMathNoNaNs | LLVMFastMathNoInfs;
    if (options & BT_OPTION_UNSAFE_MATH)
        flags |= LLVMFastMathAll & ~(LLVMFastMathNoNaNs | LLVMFastMathNoInfs);
    return flags;
}

static bool needs_exact_division(LLVMValueRef inst)
{
    LLVMValueRef bound = bt_metadata(inst, "fpbuiltin-max-error");
    const char *ulps = bound ? LLVMGetMDString(LLVMGetOperand(bound, 0), &(unsigned){0}) : NULL;
    return ulps && strtod(ulps, NULL) < DIVISION_ULPS;
}

/* A compiler that does not optimise forbids it everywhere. */
static void allow_inlining(LLVMValueRef function_or_call)
{
    bt_remove_attribute(function_or_call, LLVMAttributeFunctionIndex, "noinline");
    bt_remove_attribute(function_or_call, LLVMAttributeFunctionIndex, "optnone");
}

/* Adds to `options` what the function asks for. */
static void adapt_code(LLVMValueRef function, LLVMFastMathFlags leave, struct bt_options *options)
{
    BT_FOR_CODE (inst, function) {
        if (needs_exact_division(inst))
            options->flags |= BT_OPTION_EXACT_DIVISION;
        if (LLVMCanValueUseFastMathFlags(inst))
            LLVMSetFastMathFlags(inst, LLVMGetFastMathFlags(inst) | leave);

        /* These come of `restrict`, which says nothing of other work-items. */
        bt_set_metadata(inst, "alias.scope", NULL);
        bt_set_metadata(inst, "noalias", NULL);

        if (bt_calls(inst, "llvm.ptr.annotation"))
            bt_replace(inst, LLVMGetOperand(inst, 0));
        else if (bt_calls(inst, "llvm.var.annotation"))
            LLVMInstructionEraseFromParent(inst);
        else if (LLVMIsACallInst(inst))
            allow_inlining(inst);
    }
}

/* The translator reads an id in all three dimensions, through a vector. */
static void tidy(LLVMModuleRef module)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, "function(instsimplify,dce)", NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

bool bt_adapt_translation(LLVMModuleRef module, const struct bt_options *given,
                          struct bt_buffer *log)
{
    drop_empty_conversions(module);
    mend_alignments(module);
    if (!verify(module, log))
        return false;

    /* Whatever language it was written in, groups may be non-uniform. */
    struct bt_options options = {.flags = given->flags, .language = 300};
    LLVMSetTarget(module, TRIPLE);
    LLVMSetDataLayout(module, LAYOUT);
    LLVMFastMathFlags leave = leave_given(module, options.flags);
    BT_FOR_FUNCTIONS (function, module) {
        adapt_code(function, leave, &options);
        allow_inlining(function);
        if (!LLVMGetIntrinsicID(function)) /* any other may turn out to hold a barrier */
            bt_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    }
    bt_finish_module(module, &options, log);
    bt_resolve_calls(module);
    tidy(module);
    return true;
}
