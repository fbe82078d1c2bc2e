/* Inline assembly, which nothing checks before the back end assembles it. */
#pragma once

#include "util/buffer.h"

#include <llvm-c/Types.h>

/* In any function, or at file scope. */
bool bt_has_assembly(LLVMModuleRef module);

/* Readies it for a trial of the back end. Fails, saying why in `log`, if it has jumps. */
bool bt_prepare_assembly(LLVMModuleRef module, struct bt_buffer *log);
