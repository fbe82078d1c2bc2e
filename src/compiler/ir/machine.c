#include "compiler/ir/machine.h"

#include "compiler/ir/pass_manager.h"

#include <string.h>

void bt_configure_module(const struct bt_machine *machine, LLVMModuleRef module)
{
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine->llvm);
    char *triple = LLVMGetTargetMachineTriple(machine->llvm);
    LLVMSetTarget(module, triple);
    LLVMDisposeMessage(triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
}

void bt_configure_function(const struct bt_machine *machine, LLVMValueRef function)
{
    static const char *const foreign[] = {"target-cpu", "target-features", "tune-cpu",
                                          "frame-pointer", "min-legal-vector-width"};
    for (size_t i = 0; i < BT_COUNT(foreign); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, foreign[i],
                                         strlen(foreign[i]));
    for (const struct bt_function_option *option = machine->function_options; option->name;
         option++)
        LLVMAddTargetDependentFunctionAttr(function, option->name, option->value);
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
}

void bt_run_passes(const struct bt_machine *machine, LLVMModuleRef module, const char *passes)
{
    bt_manage_module_passes(machine->llvm, module, passes);
}

void bt_run_function_passes(const struct bt_machine *machine, LLVMValueRef function,
                            const char *passes)
{
    bt_manage_function_passes(machine->llvm, function, passes);
}

void bt_scalarise(const struct bt_machine *machine, LLVMValueRef function)
{
    bt_run_function_passes(machine, function, "scalarizer,early-cse,adce");
}

void bt_canonicalise_flow(const struct bt_machine *machine, LLVMValueRef function)
{
    bt_run_function_passes(machine, function, "unreachableblockelim,lower-switch,mergereturn");
    /* LLVM 22 loses a phi's value where one branch leads to two entries of a cycle. */
    if (bt_has_irreducible_cycle(function))
        bt_run_function_passes(machine, function, "break-crit-edges,fix-irreducible");
    bt_run_function_passes(machine, function, "loop-simplify,lcssa");
}

/* An instruction may have been copied many times, and each copy has the same error. */
static void note_error(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    struct bt_buffer *errors = data;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    size_t size = strlen(text);
    while (size > 0 && text[size - 1] == '\n')
        size--;
    if (!errors->size || !memmem(errors->data, errors->size, text, size))
        bt_buffer_printf(errors, "error: %.*s\n", (int)size, text);
    LLVMDisposeMessage(text);
}

/* After an error in inline assembly, LLVM goes on without it, and tells only the context. */
LLVMMemoryBufferRef bt_run_back_end(const struct bt_machine *machine, LLVMModuleRef module,
                                    LLVMCodeGenFileType type, struct bt_buffer *log)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMDiagnosticHandler handler = LLVMContextGetDiagnosticHandler(context);
    void *handler_data = LLVMContextGetDiagnosticContext(context);
    struct bt_buffer errors = {0};
    LLVMMemoryBufferRef code = NULL;
    char *text = NULL;

    LLVMContextSetDiagnosticHandler(context, note_error, &errors);
    if (LLVMTargetMachineEmitToMemoryBuffer(machine->llvm, module, type, &text, &code))
        bt_buffer_printf(&errors, "error: %s\n", text);
    LLVMContextSetDiagnosticHandler(context, handler, handler_data);

    if (errors.size || errors.failed) {
        bt_buffer_append(log, errors.data, errors.size);
        LLVMDisposeMemoryBuffer(code);
        code = NULL;
    }
    LLVMDisposeMessage(text);
    bt_buffer_free(&errors);
    return code;
}

void bt_print_module(LLVMModuleRef module, struct bt_buffer *text)
{
    char *printed = LLVMPrintModuleToString(module);
    bt_buffer_append(text, printed, strlen(printed));
    LLVMDisposeMessage(printed);
}
