/* Keeps a kernel's variables where a debugger finds them, under -g -cl-opt-disable.
 *
 * Later passes need variables in registers, and cut a kernel into regions that take turns on one
 * stack frame. So each variable is mirrored in the work-item's private memory, and the debugger is
 * told its offset from a pointer in that frame. Without -g, all of this does nothing.
 */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

/* The call that keeps a variable in memory until private memory is laid out. */
#define BT_KEEP_VARIABLE "bt.keep"

/* Before inlining. Each function also gets __global_id, __local_id and __group_id. */
void bt_mirror_variables(LLVMModuleRef program);

/* Notes that an alloca of the item function is about to move to this offset of private memory. */
void bt_move_variable(LLVMValueRef alloca, uint64_t offset);

/* Declares those variables in `code`, which has the kernel's scope. Returns where it is to
 * store the current work-item's private memory, or NULL if there are none. */
LLVMValueRef bt_declare_moved_variables(LLVMValueRef code);

LLVM_C_EXTERN_C_END
