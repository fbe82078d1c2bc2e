#include "compiler/ptx/machine.h"

#include <stdio.h>
#include <string.h>

void bt_ptx_machine_open(struct bt_machine *machine, const struct bt_gpu_code *code)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    /* The CPU's pipeline sets both back. The driver reduces strength itself, and LLVM's pass may
     * give each copy of an unrolled body its own counters, until registers run out. */
    bt_set_llvm_option("instcombine-code-sinking", "true");
    bt_set_llvm_option("disable-lsr", "true");

    const char *version = code->parameter_size > BT_GPU_USUAL_PARAMETER_SIZE ? "+ptx81"
                          : code->may_overlap                                ? "+ptx78"
                                                                             : "+ptx74";
    *machine =
        (struct bt_machine){.llvm = LLVMCreateTargetMachine(
                                LLVMGetTargetFromName("nvptx64"), "nvptx64-nvidia-cuda",
                                code->may_overlap ? "sm_90" : "sm_70", version,
                                LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault),
                            .has_fma = true,
                            .is_gpu = true,
                            .max_group_size = BT_GPU_MAX_GROUP_SIZE,
                            .sub_group_size = BT_WARP_SIZE,
                            .function_options = {{"no-builtins", ""}}};
}

void bt_ptx_machine_close(struct bt_machine *machine)
{
    LLVMDisposeTargetMachine(machine->llvm);
}

/* The driver for CUDA 13.0 takes the upper half of a product, if `mov` unpacks it, for the whole
 * product, and moves factors into it. Of a shift it makes the same code, and the right one. */
static void append_without_unpacking(struct bt_buffer *output, const char *ptx)
{
    static const char unpacking[] = "\n\tmov.b64 \t{";
    for (const char *found; (found = strstr(ptx, unpacking));) {
        char line[128], low[32], high[32], whole[32];
        int length = 0;
        found += strlen(unpacking);
        snprintf(line, sizeof line, "%.*s", (int)sizeof line - 1, found);
        sscanf(line, "%31[^,], %31[^,}]}, %31[^;];%n", low, high, whole, &length);
        bt_buffer_append(output, ptx, found - ptx - (length ? strlen(unpacking) : 0));
        ptx = found + length;
        if (length && strcmp(low, "_") != 0)
            bt_buffer_printf(output, "\n\tcvt.u32.u64 \t%s, %s;", low, whole);
        if (length && strcmp(high, "_") != 0)
            bt_buffer_printf(
                output, "\n\t{ .reg .b64 upper; shr.u64 upper, %s, 32; cvt.u32.u64 %s, upper; }",
                whole, high);
    }
    bt_buffer_append(output, ptx, strlen(ptx));
}

bool bt_emit_ptx(const struct bt_kernel *k, enum bt_output form, struct bt_buffer *output)
{
    if (form == BT_OUTPUT_IR) {
        bt_print_module(k->module, output);
        return true;
    }

    struct bt_machine machine;
    bt_ptx_machine_open(&machine, &k->gpu->code);
    LLVMMemoryBufferRef ptx = bt_run_back_end(&machine, k->module, LLVMAssemblyFile, k->log);
    bt_ptx_machine_close(&machine);
    if (!ptx)
        return false;

    if (form == BT_OUTPUT_OBJECT)
        bt_buffer_append(output, &k->gpu->code, sizeof k->gpu->code);
    append_without_unpacking(output, LLVMGetBufferStart(ptx));
    if (form == BT_OUTPUT_OBJECT)
        bt_buffer_append(output, "", 1);
    LLVMDisposeMemoryBuffer(ptx);
    return true;
}
