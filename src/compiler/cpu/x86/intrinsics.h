/* The processor's instructions that LLVM has no portable spelling for. */
#pragma once

#include "compiler/cpu/x86/subtarget.h"

/* The processor's answer to a call for which bt_is_estimate() holds, for a float or a vector of
 * them. */
LLVMValueRef bt_x86_estimate(const struct bt_subtarget *target, LLVMBuilderRef b, LLVMValueRef call,
                             LLVMValueRef x);

/* The elements of a table of integers, in up to four registers, that `indices` name. */
LLVMValueRef bt_x86_permute(LLVMBuilderRef b, const LLVMValueRef *table, unsigned count,
                            LLVMValueRef indices);
