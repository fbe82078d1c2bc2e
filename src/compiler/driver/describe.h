/* The last step of linking: check that every kernel can run, and say what the library must know. */
#pragma once

#include "util/buffer.h"

#include <llvm-c/Types.h>

/* Appends an abi/description.h to `wire`. On failure, `log` says why. */
bool bt_describe_program(LLVMModuleRef program, struct bt_buffer *wire, struct bt_buffer *log);

/* Of a module that has just been compiled. False, with a message, if a size is not on offer. */
bool bt_check_sub_group_sizes(LLVMModuleRef module, struct bt_buffer *log);
