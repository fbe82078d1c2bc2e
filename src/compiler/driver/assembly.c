#include "compiler/driver/assembly.h"

#include "compiler/ir/ir.h"

/* An empty one still fails if it has another processor's constraints. */
static bool is_assembly(LLVMValueRef inst)
{
    return (LLVMIsACallInst(inst) || LLVMIsACallBrInst(inst)) &&
           LLVMIsAInlineAsm(LLVMGetCalledValue(inst));
}

bool bt_has_assembly(LLVMModuleRef module)
{
    BT_FOR_FUNCTIONS (function, module)
        BT_FOR_BLOCKS (block, function)
            BT_FOR_INSTRUCTIONS (inst, block)
                if (is_assembly(inst))
                    return true;

    size_t size_at_file_scope;
    LLVMGetModuleInlineAsm(module, &size_at_file_scope);
    return size_at_file_scope > 0;
}

bool bt_prepare_assembly(LLVMModuleRef module, struct bt_buffer *log)
{
    BT_FOR_FUNCTIONS (function, module)
        BT_FOR_BLOCKS (block, function)
            BT_FOR_INSTRUCTIONS (inst, block) {
                if (LLVMIsACallBrInst(inst)) {
                    bt_buffer_printf(log, "error: 'asm goto' is not supported\n");
                    return false;
                }
                /* A place that only Clang could read, and that LLVM would report as a line. */
                if (is_assembly(inst))
                    bt_set_metadata(inst, "srcloc", NULL);
            }
    return true;
}
