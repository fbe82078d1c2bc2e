/* Emits loads and stores whose addresses follow a pattern, with a way out where it may not hold.
 *
 *   before:  %x = load float, ptr %p                 ; %p likely has stride 4
 *   after:   %x = %p.guard ? masked.load(%p.base, mask) : gather(%p, mask)
 */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Fills `parts` with the result. */
void bt_widen_access(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts);
