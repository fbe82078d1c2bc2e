/* Emits the scalar side of a strided value: its base, and the check that strides.c asks for.
 *
 *   before:  %wide = sext i32 %i to i64                       ; %i has stride 1
 *   after:   %wide.base = sext i32 %i.base to i64
 *            %wide.guard = icmp sle i32 %i.base, (%i.base + lanes - 1)
 */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Sets the value's base and guard. */
void bt_widen_stride(struct bt_widener *w, LLVMValueRef inst);
