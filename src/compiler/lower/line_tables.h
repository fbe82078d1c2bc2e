/* Every program from source has line tables, for remarks and checked mode to name lines. Code is
 * generated without them, unless the program was built with -g. */
#pragma once

#include "compiler/lower/kernel.h"

/* "file:line", or "" if that is not known. An inlined built-in has the line of its call. */
const char *bt_source_place(LLVMValueRef inst);

void bt_drop_line_tables(struct bt_kernel *k);
