#include "compiler/cpu/x86/subtarget.h"

#include "compiler/cpu/x86/native.h"
#include "compiler/ir/vectors.h"

#include <llvm-c/Error.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char triple[] = "x86_64-unknown-linux-gnu";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Zen 1 to 3 and Haswell run gathers as long microcode. So does Skylake to Rocket Lake, ever since
 * it has been guarded against Gather Data Sampling. */
static bool has_slow_gather(const char *cpu)
{
    static const char *const slow[] = {"znver1",  "znver2",      "znver3",     "haswell",
                                       "skylake", "cascadelake", "cooperlake", "cannonlake",
                                       "icelake", "tigerlake",   "rocketlake"};
    for (size_t i = 0; i < BT_COUNT(slow); i++)
        if (starts_with(cpu, slow[i]))
            return true;
    return false;
}

static void describe(struct bt_subtarget *target, const char *cpu)
{
    bool avx512 = bt_machine_has(target->machine, "+avx512f,+avx512bw,+avx512dq,+avx512vl");
    bool avx2 = bt_machine_has(target->machine, "+avx2");
    target->vector_bytes = avx512 ? 64 : avx2 ? 32 : 16;
    target->vector_registers = avx512 ? 32 : 16;
    target->min_masked_bytes = avx512 ? 1 : avx2 ? 4 : UINT32_MAX;
    memset(target->permuted_bytes, 0, sizeof target->permuted_bytes);
    if (avx512) {
        target->permuted_bytes[1] = bt_machine_has(target->machine, "+avx512vbmi") ? 64 : 16;
        target->permuted_bytes[2] = target->permuted_bytes[4] = target->permuted_bytes[8] = 64;
    } else {
        target->permuted_bytes[1] = bt_machine_has(target->machine, "+ssse3") ? 16 : 0;
        target->permuted_bytes[4] = avx2 ? 32 : 0;
    }
    target->has_fma = bt_machine_has(target->machine, "+fma");
    target->has_mask_registers = target->has_scatter = avx512;
    target->has_gather = avx512 || (avx2 && bt_machine_has(target->machine, "+fast-gather"));
    target->gather_is_fast = target->has_gather && !has_slow_gather(cpu);
    target->gather_is_very_fast = target->gather_is_fast && !starts_with(cpu, "znver");
    target->scatter_is_fast = target->has_scatter && !starts_with(cpu, "znver");
}

/* Set for each kernel, since lld puts every option back to its default. */
static void tune_llvm(void)
{
    /* It would sink a calculation past barriers, and all of its inputs would have to be saved. */
    bt_set_llvm_option("instcombine-code-sinking", "false");
    /* These take time that grows with the square of a block's length, to do what the processor
     * does by itself. */
    bt_set_llvm_option("post-RA-scheduler", "false");
    bt_set_llvm_option("dag-maps-huge-region", "200");
}

bool bt_subtarget_open(struct bt_subtarget *target, const char *cpu, struct bt_buffer *log)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    tune_llvm();
    if (cpu && !bt_is_processor_name(cpu)) {
        bt_buffer_printf(log, "error: '%s' is not the name of an x86-64 processor\n", cpu);
        return false;
    }

    LLVMTargetRef x86 = LLVMGetTargetFromName("x86-64");
    char *host = LLVMGetHostCPUName(), *host_features = LLVMGetHostCPUFeatures();
    target->machine =
        LLVMCreateTargetMachine(x86, triple, cpu ? cpu : host, cpu ? "" : host_features,
                                LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
    describe(target, cpu ? cpu : host);
    LLVMDisposeMessage(host);
    LLVMDisposeMessage(host_features);
    return true;
}

void bt_subtarget_close(struct bt_subtarget *target)
{
    LLVMDisposeTargetMachine(target->machine);
}

void bt_configure_module(const struct bt_subtarget *target, LLVMModuleRef module)
{
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(target->machine);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
}

void bt_configure_function(const struct bt_subtarget *target, LLVMValueRef function)
{
    static const char *const foreign[] = {"target-cpu", "target-features", "tune-cpu",
                                          "frame-pointer", "min-legal-vector-width"};
    for (size_t i = 0; i < BT_COUNT(foreign); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, foreign[i],
                                         strlen(foreign[i]));
    if (target->vector_bytes == 64)
        LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    /* Division through an estimate misses even the limit for relaxed math. */
    LLVMAddTargetDependentFunctionAttr(function, "reciprocal-estimates", "!divf,!vec-divf");
    /* A loop that became a call of memset could not be stopped. */
    LLVMAddTargetDependentFunctionAttr(function, "no-builtins", "");
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
}

static LLVMPassBuilderOptionsRef pass_options(void)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    /* Partial unrolling makes two mispredicted exits of one, and gains little on today's cores. */
    LLVMPassBuilderOptionsSetLoopUnrolling(options, false);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    return options;
}

/* Pipelines are constants of ours, so one that does not parse is a bug. */
static void finish_passes(LLVMPassBuilderOptionsRef options, LLVMErrorRef error)
{
    LLVMDisposePassBuilderOptions(options);
    LLVMCantFail(error);
}

void bt_run_passes(const struct bt_subtarget *target, LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = pass_options();
    finish_passes(options, LLVMRunPasses(module, passes, target->machine, options));
}

void bt_run_function_passes(const struct bt_subtarget *target, LLVMValueRef function,
                            const char *passes)
{
    LLVMPassBuilderOptionsRef options = pass_options();
    finish_passes(options, LLVMRunPassesOnFunction(function, passes, target->machine, options));
}

/* For a vector of 4 floats, or of as many more as one register holds. */
static LLVMValueRef estimate_register(const struct bt_subtarget *target, LLVMBuilderRef b,
                                      LLVMValueRef x, bool of_root)
{
    unsigned count = bt_length_of(x);
    const char *operation = of_root ? "rsqrt" : "rcp";
    char name[64];
    if (target->has_mask_registers) {
        snprintf(name, sizeof name, "llvm.x86.avx512.%s14.ps.%u", operation, 32 * count);
        LLVMValueRef all = LLVMConstAllOnes(bt_int_type(b, BT_MAX(count, 8)));
        return bt_intrinsic(b, name, NULL, 0, BT_VALUES(x, x, all));
    }
    snprintf(name, sizeof name, count == 8 ? "llvm.x86.avx.%s.ps.256" : "llvm.x86.sse.%s.ps",
             operation);
    return bt_intrinsic(b, name, NULL, 0, BT_VALUES(x));
}

bool bt_is_estimate(LLVMValueRef inst)
{
    return bt_calls(inst, "__bt_rsqrt_estimate") || bt_calls(inst, "__bt_recip_estimate");
}

LLVMValueRef bt_x86_estimate(const struct bt_subtarget *target, LLVMBuilderRef b, LLVMValueRef call,
                             LLVMValueRef x)
{
    bool of_root = bt_calls(call, "__bt_rsqrt_estimate");
    if (!bt_is_kind(LLVMTypeOf(x), LLVMVectorTypeKind)) {
        LLVMValueRef four = estimate_register(target, b, bt_splat(b, x, 4), of_root);
        return LLVMBuildExtractElement(b, four, bt_i32(b, 0), "");
    }
    unsigned count = bt_length_of(x);
    unsigned step = BT_MAX(4, BT_MIN(count, target->vector_bytes / 4));
    unsigned pieces = bt_divide_up(count, step);
    LLVMValueRef *results = BT_NEW(LLVMValueRef, pieces);
    for (unsigned i = 0; i < pieces; i++)
        results[i] = estimate_register(target, b, bt_slice(b, x, i * step, step), of_root);
    return bt_slice(b, bt_concatenate(b, results, pieces), 0, count);
}

/* AVX-512 takes two registers at a time. Each of these looks only at the low bits of an index. */
LLVMValueRef bt_x86_permute(LLVMBuilderRef b, const LLVMValueRef *table, unsigned count,
                            LLVMValueRef indices)
{
    static const char *const kinds[] = {[1] = "qi", [2] = "hi", [4] = "d", [8] = "q"};
    unsigned bytes = LLVMGetIntTypeWidth(bt_scalar_type(LLVMTypeOf(indices))) / 8;
    unsigned length = bt_length_of(indices);
    bool is_avx512 = bytes * length == 64;
    if (count > (is_avx512 ? 2 : 1)) {
        unsigned half = count > 2 ? 2 : 1;
        LLVMValueRef bit = LLVMBuildAnd(b, indices, bt_int_like(indices, half * length), "");
        LLVMValueRef is_low = LLVMBuildIsNull(b, bit, "");
        LLVMValueRef low = bt_x86_permute(b, table, half, indices);
        return LLVMBuildSelect(b, is_low, low,
                               bt_x86_permute(b, table + half, count - half, indices), "");
    }
    if (!is_avx512)
        return bt_intrinsic(b, bytes == 1 ? "llvm.x86.ssse3.pshuf.b.128" : "llvm.x86.avx2.permd",
                            NULL, 0, BT_VALUES(table[0], indices));
    char name[64];
    snprintf(name, sizeof name, "llvm.x86.avx512.vpermi2var.%s.512", kinds[bytes]);
    return bt_intrinsic(b, name, NULL, 0, BT_VALUES(table[0], indices, table[count - 1]));
}
