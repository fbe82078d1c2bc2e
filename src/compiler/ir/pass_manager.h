/* LLVM's pass manager, with a guard against a fault of its combiner. */
#pragma once

#include <llvm-c/TargetMachine.h>

LLVM_C_EXTERN_C_BEGIN

/* `passes` are named as for `opt`. They are constants of ours, so it is fatal if they do not parse.
 */
void bt_manage_module_passes(LLVMTargetMachineRef machine, LLVMModuleRef module,
                             const char *passes);
void bt_manage_function_passes(LLVMTargetMachineRef machine, LLVMValueRef function,
                               const char *passes);

LLVM_C_EXTERN_C_END
