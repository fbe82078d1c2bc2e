/* Stencil: a 5x5 convolution with clamped borders. */
#include "workloads.h"

static const char convolve_source[] = SOURCE(
    __kernel void convolve(__global float *out, __global const float *in, __constant float *taps,
                           int width, int height, int radius)
    {
        int x = get_global_id(0);
        int y = get_global_id(1);
        if (x >= width || y >= height)
            return;
        float sum = 0.0f;
        int tap = 0;
        for (int dy = -radius; dy <= radius; dy++) {
            int sy = clamp(y + dy, 0, height - 1);
            for (int dx = -radius; dx <= radius; dx++) {
                int sx = clamp(x + dx, 0, width - 1);
                sum += in[sy * width + sx] * taps[tap++];
            }
        }
        out[y * width + x] = sum;
    }
);

void convolve(void)
{
    const int width = 780 * grow, height = 570 * grow, n = width * height, radius = 2,
              side = 2 * radius + 1;
    const float *in = random_floats(n, 0, 1), *taps = random_floats(side * side, -1, 1);
    cl_mem out = output(n * sizeof *in);

    build(convolve_source, "");
    STEP("convolve", RANGE(width, height), RANGE(32, 8), MEM(out), MEM(input(in, n * sizeof *in)),
         MEM(input(taps, side * side * sizeof *taps)), INT(width), INT(height), INT(radius));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, n, 50000) {
            double sum = 0;
            for (int t = 0; t < side * side; t++) {
                int x = clamp_int(i % width + t % side - radius, 0, width - 1);
                int y = clamp_int(i / width + t / side - radius, 0, height - 1);
                sum += (double)taps[t] * in[y * width + x];
            }
            expect_near(i, got[i], sum, 5e-5);
        }
    }
}
