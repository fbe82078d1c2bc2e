/* Complex numbers as float2: a radio filter that keeps every fourth sample. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void filter(__global float2 *out, __global const float2 *in, __constant float2 *taps,
                         int count)
    {
        int i = get_global_id(0);
        float2 sum = 0;
        for (int t = 0; t < count; t++) {
            float2 x = in[4 * i + t];
            sum += taps[t].x * x + taps[t].y * (float2)(-x.y, x.x);
        }
        out[i] = sum;
    }
);

void decimate(void)
{
    const int n = 65536 * grow * grow, count = 63, floats = 2 * (4 * n + count);
    const float *in = random_floats(floats, -1, 1), *taps = random_floats(2 * count, -1, 1);
    cl_mem out = output(n * sizeof(cl_float2));

    build(source, "");
    STEP("filter", RANGE(n), RANGE(256), MEM(out), MEM(input(in, floats * sizeof *in)),
         MEM(input(taps, count * sizeof(cl_float2))), INT(count));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, 2 * n, 5000) {
            const float *x = in + i / 2 * 8;
            double sum = 0;
            for (int t = 0, part = i % 2; t < 2 * count; t += 2)
                sum += taps[t] * x[t + part] + (2 * part - 1) * (double)taps[t + 1] * x[t + !part];
            expect_near(i, got[i], sum, 1e-4);
        }
    }
}
