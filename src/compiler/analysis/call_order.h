/* The order of a module's functions. */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Visits the defined functions that `root` reaches, and then `root`. Each comes after those that it
 * calls, unless they call it too. The visitor may not change any call. */
void bt_visit_callees_first(LLVMValueRef root,
                            void (*visit)(LLVMValueRef function, bool is_recursive, void *state),
                            void *state);

LLVM_C_EXTERN_C_END
