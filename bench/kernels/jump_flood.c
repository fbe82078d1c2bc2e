/* short2 and skipped neighbours: one pass of a distance transform. */
#include "workloads.h"

#include <limits.h>

static const char source[] = SOURCE(
    __kernel void jump(__global short2 *out, __global const short2 *seeds, int side, int reach)
    {
        int2 here = (int2)(get_global_id(0), get_global_id(1));
        short2 best = -1;
        int least = INT_MAX;
        for (int i = 0; i < 9; i++) {
            int2 there = here + reach * (int2)(i % 3 - 1, i / 3 - 1);
            if (any(there < 0) || any(there >= side))
                continue;
            short2 seed = seeds[there.y * side + there.x];
            int2 way = convert_int2(seed) - here;
            if (seed.x >= 0 && way.x * way.x + way.y * way.y < least) {
                least = way.x * way.x + way.y * way.y;
                best = seed;
            }
        }
        out[here.y * side + here.x] = best;
    }
);

enum { SIDE = 720, REACH = 8 };

static cl_short2 nearest(const cl_short2 *seeds, int x, int y)
{
    cl_short2 best = {{-1, -1}};
    for (int i = 0, least = INT_MAX; i < 9; i++) {
        unsigned column = x + REACH * (i % 3 - 1), row = y + REACH * (i / 3 - 1);
        if (column >= SIDE || row >= SIDE)
            continue;
        cl_short2 seed = seeds[row * SIDE + column];
        int square = (seed.x - x) * (seed.x - x) + (seed.y - y) * (seed.y - y);
        if (seed.x >= 0 && square < least) {
            least = square;
            best = seed;
        }
    }
    return best;
}

void jump_flood(void)
{
    const int n = SIDE * SIDE;
    cl_short2 *seeds = allocate(n * sizeof *seeds);
    for (int i = 0; i < 2 * n; i++)
        seeds[i / 2].s[i % 2] = (cl_short)(random_below(2 * SIDE) - SIDE);
    cl_mem out = output(n * sizeof *seeds);

    build(source, "");
    STEP("jump", RANGE(SIDE, SIDE), ANY_GROUP, MEM(out), MEM(input(seeds, n * sizeof *seeds)),
         INT(SIDE), INT(REACH));
    while (launch()) {
        const cl_short2 *got = result(out);
        FOR_SAMPLES (i, 2 * n, 50000)
            expect_equal(i, got[i / 2].s[i % 2],
                         nearest(seeds, i / 2 % SIDE, i / 2 / SIDE).s[i % 2]);
    }
}
