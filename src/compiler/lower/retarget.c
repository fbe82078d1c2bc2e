/* Turns a spir64 module into one for the target.
 *
 *   before:  define spir_func void @f(ptr noalias %p) mustprogress { load ..., !tbaa }
 *   after:   define internal void @f(ptr %p) { load ... }
 *
 * It drops assumptions that do not hold here. An endless loop must survive, to be cancelled.
 * `restrict` says nothing of the other work-items, which write across a barrier. Real kernels
 * read memory through pointers of any type, and recurse.
 */
#include "compiler/lower/passes.h"

/* Such as asm("" ::: "memory"), with which programs steer other compilers. */
static bool is_empty_assembly(LLVMValueRef inst)
{
    LLVMValueRef code = LLVMIsACallInst(inst) ? LLVMIsAInlineAsm(LLVMGetCalledValue(inst)) : NULL;
    return code && !*LLVMGetInlineAsmAsmString(code, &(size_t){0}) && !LLVMGetFirstUse(inst);
}

static void retarget_code(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function) {
        bt_set_metadata(inst, "tbaa", NULL);
        bt_set_metadata(inst, "tbaa.struct", NULL);
        if (bt_calls(inst, "llvm.experimental.noalias.") || is_empty_assembly(inst))
            LLVMInstructionEraseFromParent(inst);
        else if (LLVMIsACallInst(inst))
            LLVMSetInstructionCallConv(inst, LLVMCCallConv);
    }
}

static void retarget_definition(struct bt_kernel *k, LLVMValueRef function)
{
    retarget_code(function);
    bt_configure_function(k->machine, function);
    if (function == k->item)
        return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    bt_remove_attribute(function, LLVMAttributeFunctionIndex, "mustprogress");
    bt_remove_attribute(function, LLVMAttributeFunctionIndex, "norecurse");
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        bt_remove_attribute(function, i + 1, "noalias");
}

void bt_retarget(struct bt_kernel *k)
{
    bt_configure_module(k->machine, k->module);
    BT_FOR_GLOBALS (variable, k->module) {
        if (LLVMGetLinkage(variable) == LLVMAppendingLinkage)
            LLVMDeleteGlobal(variable); /* annotations, and lists of what to keep */
        else if (!LLVMIsDeclaration(variable))
            LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
    /* These become parts of the launch's memory. Nothing may be concluded about them yet. */
    const struct bt_list *placed[] = {&k->locals, &k->program_variables};
    for (size_t i = 0; i < BT_COUNT(placed); i++) {
        BT_FOR_EACH (struct bt_placed *, entry, *placed[i]) {
            LLVMSetInitializer(entry->variable, NULL);
            LLVMSetLinkage(entry->variable, LLVMExternalLinkage);
            LLVMSetGlobalConstant(entry->variable, false);
        }
    }
    BT_FOR_FUNCTIONS (function, k->module) {
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        if (!LLVMIsDeclaration(function))
            retarget_definition(k, function);
    }
}
