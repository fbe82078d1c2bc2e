/* Emits a function's control flow for lanes that may disagree. */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Emits the scalar function's blocks from the builder's position on, under `w->mask`, and leaves
 * the builder where all lanes have returned. Returns the parts of their result. */
LLVMValueRef *bt_widen_body(struct bt_widener *w, LLVMValueRef function);
