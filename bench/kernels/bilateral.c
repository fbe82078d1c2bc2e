/* An edge-preserving blur: an exponential for each of 25 taps, skipping those outside the image. */
#include "workloads.h"

#include <math.h>

static const char source[] = SOURCE(
    __kernel void bilateral(__global float *out, __global const float *in, uint width, uint height)
    {
        uint x = get_global_id(0), y = get_global_id(1);
        float centre = in[y * width + x], sum = 0.0f, total = 0.0f;
        for (int dy = -2; dy <= 2; dy++) {
            for (int dx = -2; dx <= 2; dx++) {
                if (x + dx >= width || y + dy >= height)
                    continue;
                float value = in[(y + dy) * width + x + dx], step = value - centre;
                float weight = exp(-0.25f * (dx * dx + dy * dy) - 8.0f * step * step);
                sum += weight * value;
                total += weight;
            }
        }
        out[y * width + x] = sum / total;
    }
);

void bilateral(void)
{
    const int width = 500 * grow, height = 300 * grow, n = width * height;
    const float *in = random_floats(n, 0, 1);
    cl_mem out = output(n * sizeof *in);

    build(source, "");
    STEP("bilateral", RANGE(width, height), ANY_GROUP, MEM(out), MEM(input(in, n * sizeof *in)),
         INT(width), INT(height));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, n, 5000) {
            double sum = 0, total = 0;
            for (int tap = 0; tap < 25; tap++) {
                int dx = tap % 5 - 2, dy = tap / 5 - 2, x = i % width + dx, y = i / width + dy;
                if (x < 0 || x >= width || y < 0 || y >= height)
                    continue;
                double value = in[y * width + x], step = value - in[i];
                double weight = exp(-0.25 * (dx * dx + dy * dy) - 8 * step * step);
                sum += weight * value;
                total += weight;
            }
            expect_near(i, got[i], sum / total, 1e-5);
        }
    }
}
