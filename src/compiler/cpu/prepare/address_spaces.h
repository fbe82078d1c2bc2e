#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

/* LLVM's pass of that name, which cannot be run by name on a target without address spaces. */
void bt_infer_address_spaces(LLVMValueRef function, unsigned generic);

LLVM_C_EXTERN_C_END
