/* Makes one function of several runs of another, which go side by side. What runs have in common is
 * done once, and their loads are in flight together.
 *
 *   before:  f(x, n)       { if (x < n) out[x] = in[x] * s; }
 *   after:   f(x0, n, x1)  { if ((x0 < n) != (x1 < n)) { each run by itself }
 *                            else if (x0 < n) { a = in[x0]; b = in[x1]; out[x0] = a * s; ... } }
 *
 * The runs must not depend on each other's memory accesses.
 * Requires: one return, and no switch, alloca, or call but of an intrinsic.
 */
#pragma once

#include "compiler/jam/axes.h"

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

struct bt_jam_estimate {
    bool is_possible; /* runs never part around a barrier or in a loop, nor threads at a barrier */
    uint64_t size, parted_size; /* instructions side by side, and for runs by themselves */
    uint64_t erratic_size;      /* of the latter, those behind a test of what has been loaded */
    double time;                /* for one run, in no particular unit */
};

/* All three take a set of axes for each parameter, in which a local array's is 0. */
struct bt_jam_estimate bt_estimate_jam(LLVMValueRef function, struct bt_tile tile,
                                       const unsigned *axes);

/* Those along which any of these values of the function may differ. */
unsigned bt_axes_among(LLVMValueRef function, const unsigned *axes, const LLVMValueRef *values,
                       size_t count);

/* Fills in the axes of local arrays. The result takes, run by run, each parameter for which the run
 * is the first of those alike. It returns false if it has done nothing, since the runs would have
 * parted for good. */
LLVMValueRef bt_jam(LLVMValueRef function, struct bt_tile tile, unsigned *axes);

LLVM_C_EXTERN_C_END
