/* Modules to and from program binaries. */
#pragma once

#include "abi/binary.h"

#include <llvm-c/Types.h>

/* With `kernel`, reads only the functions that it or a global variable can reach: a program has
 * many kernels, and each is generated alone. Debugging information is then made fit for x86. On
 * failure, returns NULL and says why in `log`. */
LLVMModuleRef bt_read_module(LLVMContextRef context, struct bt_span bitcode, const char *kernel,
                             struct bt_buffer *log);

void bt_write_module(LLVMModuleRef module, enum bt_binary_type type, struct bt_buffer *binary);
