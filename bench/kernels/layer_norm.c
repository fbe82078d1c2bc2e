/* A group for each row, with two sums in one float2: layer normalisation. */
#include "workloads.h"

#include <math.h>

static const char source[] = SOURCE(
    __kernel void normalise(__global float4 *out, __global const float4 *in, int length)
    {
        __local float2 sums[64];
        int lid = get_local_id(0), row = get_group_id(0) * length;
        float2 own = 0;
        for (int i = lid; i < length; i += 64)
            own += (float2)(dot(in[row + i], 1), dot(in[row + i], in[row + i]));
        sums[lid] = own;
        for (int half_way = 32; half_way > 0; half_way /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < half_way)
                sums[lid] += sums[lid + half_way];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        float2 mean = sums[0] / (4 * length);
        for (int i = lid; i < length; i += 64)
            out[row + i] = (in[row + i] - mean.x) * rsqrt(mean.y - mean.x * mean.x);
    }
);

void layer_norm(void)
{
    const int rows = 2048 * grow, length = 768, n = rows * length;
    const float *in = random_floats(n, -1, 2);
    cl_mem out = output(n * sizeof *in);

    build(source, "");
    STEP("normalise", RANGE(64 * rows), RANGE(64), MEM(out), MEM(input(in, n * sizeof *in)),
         INT(length / 4));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, n, 3000) {
            double mean = 0, square = 0;
            for (const float *x = in + i / length * length; x < in + (i / length + 1) * length;
                 x++) {
                mean += (double)*x / length;
                square += (double)*x * *x / length;
            }
            expect_near(i, got[i], (in[i] - mean) / sqrt(square - mean * mean), 1e-4);
        }
    }
}
