/* What the tools that build the library share. Any failure ends the tool with a message. */
#pragma once

#include "util/buffer.h"

#include <llvm-c/Core.h>

_Noreturn void bt_die(const char *format, ...) BT_PRINTF(1);

LLVMMemoryBufferRef bt_read_whole_file(const char *path);
LLVMModuleRef bt_read_bitcode(const char *path);
void bt_run_pipeline(LLVMModuleRef module, const char *passes);

const char *bt_symbol_name(LLVMValueRef global);

/* The name that a function has in OpenCL C: "sin" for _Z3sinf. */
struct bt_span bt_family_of(const char *symbol);

/* Whether `function` has a body here, and can be called from other modules. */
bool bt_is_exported(LLVMValueRef function);
