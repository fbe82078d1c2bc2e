/* Gives a fixed number of rounds to a loop over a small window that is cut off at a border. It then
 * needs no poll, can be unrolled, and is the same for work-items that run side by side.
 *
 *   before:  for (i = max(x - 1, 0); i < min(x + 2, w); i++) ...
 *   after:   for (n = 0; n < 3; n++) if ((i = max(x - 1, 0) + n) < min(x + 2, w)) ...
 *
 * Requires: loops in simplified form, and neither rotated nor combined yet.
 */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

void bt_fix_windows(LLVMValueRef function);

LLVM_C_EXTERN_C_END
