/* Lets accesses share one address, if their 32-bit indices differ by constants. An instruction adds
 * the rest for nothing.
 *
 *   before:  if (i > 0) in[zext(i - 1)];  in[zext(i)];  if (i < n) in[zext(i + 1)];
 *   after:   p = in + sext(i - 1);  if (i > 0) p[0];  p[1];  if (i < n) p[2];
 *
 * Requires: small buffers, so that an index which is used is too small to wrap.
 */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

void bt_share_addresses(LLVMValueRef function);

LLVM_C_EXTERN_C_END
