/* Gives a module NVPTX's address spaces. It numbers global and local memory as spir64 does, and its
 * generic space is 0, in which private pointers are too.
 *
 *   before:  ptr addrspace(2), ptr addrspace(4)     constant, generic
 *   after:   ptr
 *
 * A function whose type changes is replaced by one of the same name.
 */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

void bt_merge_address_spaces(LLVMModuleRef wrapped);

LLVM_C_EXTERN_C_END
