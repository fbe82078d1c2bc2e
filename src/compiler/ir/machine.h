/* What every target says of itself, and LLVM's own passes, which ask it for costs. */
#pragma once

#include "compiler/ir/ir.h"

#include <llvm-c/TargetMachine.h>

struct bt_machine {
    LLVMTargetMachineRef llvm;
    bool has_fma;
    bool is_gpu; /* each work-item is a thread */
    unsigned max_group_size, sub_group_size;
    struct bt_function_option {
        const char *name, *value;
    } function_options[4]; /* string attributes for all of its code, up to a NULL name */
};

/* Gives a module the machine's triple and data layout, and a function the options for its code. */
void bt_configure_module(const struct bt_machine *machine, LLVMModuleRef module);
void bt_configure_function(const struct bt_machine *machine, LLVMValueRef function);

/* Runs LLVM's passes, named as for `opt`, on a module or on one function. */
void bt_run_passes(const struct bt_machine *machine, LLVMModuleRef module, const char *passes);
void bt_run_function_passes(const struct bt_machine *machine, LLVMValueRef function,
                            const char *passes);

/* Splits operations on vectors into scalar ones. Loads and stores stay whole. */
void bt_scalarise(const struct bt_machine *machine, LLVMValueRef function);

/* Leaves no switch, no irreducible cycle, one return, and loops in simplified, closed SSA form. */
void bt_canonicalise_flow(const struct bt_machine *machine, LLVMValueRef function);

/* NULL after an error, which is in `log`. */
LLVMMemoryBufferRef bt_run_back_end(const struct bt_machine *machine, LLVMModuleRef module,
                                    LLVMCodeGenFileType type, struct bt_buffer *log);

void bt_print_module(LLVMModuleRef module, struct bt_buffer *text);
