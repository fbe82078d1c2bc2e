/* A global counter: keeps the values above a threshold, in any order. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void keep(__global uint *kept, volatile __global uint *count, __global const uint *in,
                       uint threshold)
    {
        uint value = in[get_global_id(0)];
        if (value > threshold)
            kept[atomic_inc(count)] = value;
    }
);

void compact(void)
{
    const int n = grow << 20;
    const uint32_t *in = random_bytes(n * sizeof *in), threshold = 0xc0000000;
    int64_t want_count = 0, want_sum = 0;
    for (int i = 0; i < n; i++) {
        want_count += in[i] > threshold;
        want_sum += in[i] > threshold ? in[i] : 0;
    }
    cl_mem kept = output(n * sizeof *in), count = inout(allocate(sizeof *in), sizeof *in);

    build(source, "");
    STEP("keep", RANGE(n), RANGE(256), MEM(kept), MEM(count), MEM(input(in, n * sizeof *in)),
         VALUE(cl_uint, threshold));
    while (launch()) {
        const uint32_t *got = result(kept);
        int64_t sum = 0;
        expect_equal(0, *(const uint32_t *)result(count), want_count);
        for (int i = 0; i < want_count; i++)
            sum += got[i];
        expect_equal(1, sum, want_sum);
    }
}
