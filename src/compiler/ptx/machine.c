#include "compiler/ptx/machine.h"

void bt_ptx_machine_open(struct bt_machine *machine, const struct bt_gpu_code *code)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    bt_set_llvm_option("instcombine-code-sinking", "true"); /* the CPU's pipeline turns it off */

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
    bt_buffer_append(output, LLVMGetBufferStart(ptx), LLVMGetBufferSize(ptx));
    if (form == BT_OUTPUT_OBJECT)
        bt_buffer_append(output, "", 1);
    LLVMDisposeMemoryBuffer(ptx);
    return true;
}
