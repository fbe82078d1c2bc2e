/* Conversions of halves, or of vectors of them: F16C's instructions, or else integer arithmetic. */
#pragma once

#include "compiler/cpu/x86/subtarget.h"

/* To floats. */
LLVMValueRef bt_widen_halves(const struct bt_subtarget *target, LLVMBuilderRef b, LLVMValueRef x);

/* From floats or doubles, to the nearest. */
LLVMValueRef bt_narrow_to_halves(const struct bt_subtarget *target, LLVMBuilderRef b,
                                 LLVMValueRef x);
