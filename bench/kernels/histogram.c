/* Atomics: a byte histogram, counted per group and then merged. */
#include "workloads.h"

static const char histogram_source[] = SOURCE(
    __kernel void histogram(__global uint *bins, __global const uchar *data, int n)
    {
        __local uint counts[256];
        int lid = get_local_id(0);
        for (int b = lid; b < 256; b += get_local_size(0))
            counts[b] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_global_id(0); i < n; i += get_global_size(0))
            atomic_inc(&counts[data[i]]);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int b = lid; b < 256; b += get_local_size(0))
            atomic_add(&bins[b], counts[b]);
    }
);

void histogram(void)
{
    const int n = 2000000 * grow * grow;
    uint8_t *data = allocate(n);
    uint32_t want[256] = {0};
    for (int i = 0; i < n; i++) {
        data[i] = (uint8_t)(random_below(128) + random_below(129)); /* peaked in the middle */
        want[data[i]]++;
    }
    cl_mem bins = inout(allocate(sizeof want), sizeof want);

    build(histogram_source, "");
    STEP("histogram", RANGE(n / 32), RANGE(128), MEM(bins), MEM(input(data, n)), INT(n));
    while (launch()) {
        const uint32_t *got = result(bins);
        for (int b = 0; b < 256; b++)
            expect_equal(b, got[b], want[b]);
    }
}
