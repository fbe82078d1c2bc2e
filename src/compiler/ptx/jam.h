/* Makes one function of several runs of another, which go side by side. What the runs have in
 * common is done once, and their loads are in flight together.
 *
 *   before:  f(x, n)       { if (x < n) out[x] = in[x] * s; }
 *   after:   f(x0, n, x1)  { if ((x0 < n) != (x1 < n)) { each run by itself }
 *                            else if (x0 < n) { a = in[x0]; b = in[x1]; out[x0] = a * s; ... } }
 *
 * The runs must not depend on each other's memory accesses. */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* `varies` says of each parameter whether it differs between runs. The result has the function's
 * parameters for the first run, and then those that vary for each further one.
 *
 * It is NULL where runs may part around a barrier or in a loop, or parting would take more than
 * `max_size` instructions. Requires: one return, and no switch, alloca, or call but of an
 * intrinsic.
 */
LLVMValueRef bt_jam(LLVMValueRef function, unsigned runs, const bool *varies, unsigned max_size);

LLVM_C_EXTERN_C_END
