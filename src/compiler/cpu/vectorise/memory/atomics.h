/* Emits atomic updates. Where all lanes have one address, it is updated once for all of them.
 *
 *   before:  %old = atomicrmw add ptr %counter, i32 %n
 *   after:   %first = atomicrmw add ptr %counter, i32 (sum of %n over the active lanes)
 *            %old = %first + (sum of %n over the active lanes before this one)
 */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Fills `parts` with the result. */
void bt_widen_atomic(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts);
