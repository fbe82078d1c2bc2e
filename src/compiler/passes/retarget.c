/* Turns a spir64 module into one for the target, in which all but the item function will be
 * inlined.
 *
 *   before:  define spir_func void @f(ptr noalias %p) mustprogress { load ..., !tbaa }
 *   after:   define internal void @f(ptr %p) alwaysinline { load ... }
 *
 * It drops promises that do not hold here. An endless loop must survive, to be cancelled.
 * `restrict` says nothing of the other work-items, which write across a barrier. And real kernels
 * read memory through pointers of any type.
 */
#include "compiler/library.h"
#include "compiler/passes/kernel.h"
#include "compiler/vectoriser/vectoriser.h"

enum { MOST_COPIES = 32, SHORT_FUNCTION = 40 };

static void retarget_code(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function) {
        bt_set_metadata(inst, "tbaa", NULL);
        bt_set_metadata(inst, "tbaa.struct", NULL);
        if (bt_calls(inst, "llvm.experimental.noalias.") ||
            (LLVMIsACallInst(inst) && LLVMIsAInlineAsm(LLVMGetCalledValue(inst)) &&
             !LLVMGetFirstUse(inst)))
            LLVMInstructionEraseFromParent(inst);
        else if (LLVMIsACallInst(inst))
            LLVMSetInstructionCallConv(inst, LLVMCCallConv);
    }
}

/* A hundred copies of sin() take seconds to compile, and overflow the instruction cache. */
static bool is_long_and_often_called(LLVMValueRef function)
{
    LLVMAttributeRef effects = LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                           bt_attribute_kind("memory"));
    unsigned calls = 0;
    BT_FOR_USES (use, function)
        calls++;
    return calls > MOST_COPIES && effects && LLVMGetEnumAttributeValue(effects) == 0 &&
           bt_library_defines(bt_name(function)) && bt_instruction_count(function) > SHORT_FUNCTION;
}

static void retarget_definition(struct bt_kernel *k, LLVMValueRef function)
{
    retarget_code(function);
    bt_target_adopt_function(k->target, function);
    if (function == k->item)
        return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    bt_remove_attribute(function, LLVMAttributeFunctionIndex, "mustprogress");
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        bt_remove_attribute(function, i + 1, "noalias");

    if (is_long_and_often_called(function))
        bt_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    /* Only built-ins ask to stay out of line. */
    if (bt_has_attribute(function, LLVMAttributeFunctionIndex, "noinline") &&
        bt_is_function_of_scalars(function))
        return;
    bt_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    BT_FOR_USES (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            bt_remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "noinline");
}

void bt_retarget(struct bt_kernel *k)
{
    bt_target_adopt_module(k->target, k->module);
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
