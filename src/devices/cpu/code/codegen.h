/* From a module's bitcode to code that is loaded. These block. */
#pragma once

#include "devices/cpu/code/variant.h"

/* Also gives the program-scope variables their values, the first time. A failure is explained in
 * the module's late log, and to its context. */
cl_int bt_generate_variant(struct bt_code_variant *variant);

/* Appends what the vectoriser decides for each kernel. */
cl_int bt_explain_module(const struct bt_module *module, struct bt_buffer *log);
