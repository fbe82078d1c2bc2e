/* Makes one function of several runs of another, which go side by side. What runs have in common is
 * done once, and their loads are in flight together.
 *
 *   before:  f(x, n)       { if (x < n) out[x] = in[x] * s; }
 *   after:   f(x0, n, x1)  { if ((x0 < n) != (x1 < n)) { each run by itself }
 *                            else if (x0 < n) { a = in[x0]; b = in[x1]; out[x0] = a * s; ... } }
 *
 * The runs form a tile, and are numbered along x first. They must not depend on each other's memory
 * accesses.
 * Requires: one return, and no switch, alloca, or call but of an intrinsic.
 */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

/* Between which a value may differ. */
enum bt_axis {
    BT_ALONG_X = 1,
    BT_ALONG_Y = 2,
    BT_ITEM_AXES = BT_ALONG_X | BT_ALONG_Y, /* the runs of a thread */
    BT_ALONG_ROW = 4,                       /* neighbouring threads */
    BT_ACROSS_ROWS = 8,                     /* other threads of the block */
};

struct bt_tile {
    unsigned width, height; /* powers of two */
};

/* The first run for which a value with these axes is what it is for `run`. */
static inline unsigned bt_first_alike(struct bt_tile tile, unsigned axes, unsigned run)
{
    return (axes & BT_ALONG_X ? run % tile.width : 0) +
           (axes & BT_ALONG_Y ? run - run % tile.width : 0);
}

struct bt_jam_estimate {
    bool is_possible; /* runs never part around a barrier or in a loop, nor threads at a barrier */
    uint64_t size, parted_size; /* instructions side by side, and for runs by themselves */
    double time;                /* for one run, in no particular unit */
};

/* Both take a set of axes for each parameter, in which a local array's is 0. */
struct bt_jam_estimate bt_estimate_jam(LLVMValueRef function, struct bt_tile tile,
                                       const unsigned *axes);

/* Fills in the axes of local arrays. The result takes, run by run, each parameter for which the run
 * is the first of those alike. It returns false if it has done nothing, since the runs would have
 * parted for good. */
LLVMValueRef bt_jam(LLVMValueRef function, struct bt_tile tile, unsigned *axes);

LLVM_C_EXTERN_C_END
