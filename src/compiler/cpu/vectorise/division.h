/* x86 has no integer division of vectors, so it is done in floating point, which does not trap in
 * an inactive lane either. */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

LLVMValueRef bt_divide_as_reals(struct bt_widener *w, LLVMValueRef inst);
