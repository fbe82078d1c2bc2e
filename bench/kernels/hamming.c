/* ulong4 and popcount: the nearest of many binary descriptors. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void match(__global int *nearest, __global const ulong4 *queries,
                        __global const ulong4 *known, int count)
    {
        ulong4 query = queries[get_global_id(0)];
        int least = 257, best = -1;
        for (int i = 0; i < count; i++) {
            ulong4 bits = popcount(query ^ known[i]);
            int distance = bits.x + bits.y + bits.z + bits.w;
            if (distance < least) {
                least = distance;
                best = i;
            }
        }
        nearest[get_global_id(0)] = best;
    }
);

void hamming(void)
{
    const int n = 2000 * grow * grow, count = 2000;
    const uint64_t *queries = random_bytes(32 * n), *known = random_bytes(32 * count);
    cl_mem nearest = output(n * sizeof(int));

    build(source, "");
    STEP("match", RANGE(n), ANY_GROUP, MEM(nearest), MEM(input(queries, 32 * n)),
         MEM(input(known, 32 * count)), INT(count));
    while (launch()) {
        const int *got = result(nearest);
        FOR_SAMPLES (i, n, 300) {
            int best = -1;
            for (int j = 0, least = 257; j < count; j++) {
                int distance = 0;
                for (int word = 0; word < 4; word++)
                    distance += __builtin_popcountll(queries[4 * i + word] ^ known[4 * j + word]);
                best = distance < least ? j : best;
                least = distance < least ? distance : least;
            }
            expect_equal(i, got[i], best);
        }
    }
}
