/* The operations on halves that a processor lacks. */
#pragma once

#include "compiler/cpu/x86/subtarget.h"
#include "compiler/lower/kernel.h"

void bt_lower_halves(struct bt_kernel *k, const struct bt_subtarget *target);

/* How many instructions that pass will add to `inst`, to convert its operands and its result. */
unsigned bt_conversion_steps(const struct bt_subtarget *target, LLVMValueRef inst);
