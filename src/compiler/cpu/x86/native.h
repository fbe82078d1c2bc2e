/* What the back end needs of LLVM and lld, and their C API lacks. */
#pragma once

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

struct bt_buffer;

bool bt_is_processor_name(const char *name);

/* `features` is a list such as "+avx2,+fma". */
bool bt_machine_has(LLVMTargetMachineRef machine, const char *features);

/* Runs lld in this process. Its messages go to `log`. */
bool bt_run_lld(const char *const *arguments, unsigned count, struct bt_buffer *log);

LLVM_C_EXTERN_C_END
