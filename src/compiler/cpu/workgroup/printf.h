/* Hands printf's arguments to the library, with a description of what they really are.
 *
 *   before:  call @printf(ptr %format, i32 %n, <4 x float> %v)
 *   after:   values = {%n, %v};
 *            launch->print(launch, %format, {i32 at 0, 4 floats at 16}, 2, values)
 *
 * Requires: the call is in a region.
 */
#pragma once

#include "compiler/lower/kernel.h"

void bt_lower_printf(struct bt_kernel *k, LLVMValueRef call);
