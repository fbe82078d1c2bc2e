#pragma once

#include "util/options.h"

#include <llvm-c/Types.h>

/* Makes what the translator wrote look like what Clang writes, which the passes are made for.
 * Fails if it is not valid IR. */
bool bt_adapt_translation(LLVMModuleRef module, const struct bt_options *given,
                          struct bt_buffer *log);
