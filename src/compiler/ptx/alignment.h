/* The GPU moves up to 16 bytes in one access, but only if they are aligned. Whether a row of a
 * matrix is, depends on an argument that is mostly a multiple of 4.
 *
 *   before:  for (k = 0; k < n; k++) s += a[y * n + k];
 *   after:   if (n % 4 == 0) { the same, with n & ~3 for n } else { the same }
 *
 * The back end then merges the neighbouring accesses of the first version.
 */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Copies what follows `start` in the entry function's first block, if that lets accesses be merged.
 * Returns whether it did. */
bool bt_version_for_alignment(LLVMValueRef start);

/* Gives each access to global memory the alignment that its address is known to have. Unlike LLVM's
 * pass, it sees through sums of any depth, and through unrolled loops. */
void bt_deduce_alignment(LLVMValueRef function);

LLVM_C_EXTERN_C_END
