/* Runs an instruction that has no vector form once for each active lane.
 *
 *   before:  %old = atomicrmw add ptr %p, i32 1
 *   after:   addresses[] = %p
 *            for each set bit `lane` of the mask:
 *                results[lane] = atomicrmw add ptr addresses[lane], i32 1
 *            %old = results[]
 */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Serves for any instruction: a loop over the active lanes, in order. Fills `parts`. */
void bt_widen_per_lane(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts);
