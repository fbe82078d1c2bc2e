#include "compiler/cpu/x86/subtarget.h"

#include "abi/groups.h"
#include "compiler/cpu/x86/native.h"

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
    bool avx512 = bt_machine_has(target->machine.llvm, "+avx512f,+avx512bw,+avx512dq,+avx512vl");
    bool avx2 = bt_machine_has(target->machine.llvm, "+avx2");
    target->vector_bytes = avx512 ? 64 : avx2 ? 32 : 16;
    target->vector_registers = avx512 ? 32 : 16;
    target->min_masked_bytes = avx512 ? 1 : avx2 ? 4 : UINT32_MAX;

    if (avx512) {
        target->permuted_bytes[1] = bt_machine_has(target->machine.llvm, "+avx512vbmi") ? 64 : 16;
        target->permuted_bytes[2] = target->permuted_bytes[4] = target->permuted_bytes[8] = 64;
    } else {
        target->permuted_bytes[1] = bt_machine_has(target->machine.llvm, "+ssse3") ? 16 : 0;
        target->permuted_bytes[4] = avx2 ? 32 : 0;
    }
    target->machine.has_fma = bt_machine_has(target->machine.llvm, "+fma");
    target->has_half_conversions = bt_machine_has(target->machine.llvm, "+f16c");
    target->has_half_arithmetic = bt_machine_has(target->machine.llvm, "+avx512fp16,+avx512vl");
    target->has_mask_registers = target->has_scatter = avx512;
    target->has_gather = avx512 || (avx2 && bt_machine_has(target->machine.llvm, "+fast-gather"));
    target->gather_is_fast = target->has_gather && !has_slow_gather(cpu);
    target->gather_is_very_fast = target->gather_is_fast && !starts_with(cpu, "znver");
    target->scatter_is_fast = target->has_scatter && !starts_with(cpu, "znver");
}

static void choose_function_options(struct bt_subtarget *target)
{
    struct bt_function_option *options = target->machine.function_options;
    /* Division through an estimate misses even the limit for relaxed math. */
    options[0] = (struct bt_function_option){"reciprocal-estimates", "!divf,!vec-divf"};
    /* A loop that became a call of memset could not be stopped. */
    options[1] = (struct bt_function_option){"no-builtins", ""};
    if (target->vector_bytes == 64)
        options[2] = (struct bt_function_option){"prefer-vector-width", "512"};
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
    /* The answer to a poll would otherwise lie inside its loop, and cost each way out a jump. */
    bt_set_llvm_option("force-loop-cold-block", "true");
    bt_set_llvm_option("disable-lsr", "false"); /* which the GPU's pipeline sets */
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

    *target = (struct bt_subtarget){
        .machine = {.max_group_size = BT_MAX_GROUP_SIZE, .sub_group_size = BT_SUB_GROUP_SIZE}};
    LLVMTargetRef x86 = LLVMGetTargetFromName("x86-64");
    char *host = LLVMGetHostCPUName(), *host_features = LLVMGetHostCPUFeatures();
    target->machine.llvm =
        LLVMCreateTargetMachine(x86, triple, cpu ? cpu : host, cpu ? "" : host_features,
                                LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
    describe(target, cpu ? cpu : host);
    choose_function_options(target);
    LLVMDisposeMessage(host);
    LLVMDisposeMessage(host_features);
    return true;
}

void bt_subtarget_close(struct bt_subtarget *target)
{
    LLVMDisposeTargetMachine(target->machine.llvm);
}

bool bt_host_can_run(const char *host, const char *cpu, struct bt_buffer *log)
{
    if (cpu == host)
        return true;

    struct bt_subtarget wanted, own;
    bool is_usable = bt_subtarget_open(&wanted, cpu, log) && bt_subtarget_open(&own, host, log);
    if (is_usable) {
        is_usable = wanted.vector_bytes <= own.vector_bytes &&
                    wanted.machine.has_fma <= own.machine.has_fma &&
                    wanted.has_half_conversions <= own.has_half_conversions &&
                    wanted.has_half_arithmetic <= own.has_half_arithmetic;
        bt_subtarget_close(&wanted);
        bt_subtarget_close(&own);
    }
    if (!is_usable)
        bt_buffer_printf(log, "error: this machine cannot run code for BATON_CPU=%s\n", cpu);
    return is_usable;
}
