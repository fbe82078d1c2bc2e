/* A tile with a halo: one step of heat diffusion through local memory. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void diffuse(__global float *out, __global const float *in, int width, int height)
    {
        __local float tile[18][18];
        int lx = get_local_id(0), ly = get_local_id(1);
        int x0 = get_group_id(0) * 16 - 1, y0 = get_group_id(1) * 16 - 1;
        for (int i = ly * 16 + lx; i < 18 * 18; i += 256) {
            int x = clamp(x0 + i % 18, 0, width - 1), y = clamp(y0 + i / 18, 0, height - 1);
            tile[i / 18][i % 18] = in[y * width + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        float around = tile[ly][lx + 1] + tile[ly + 2][lx + 1] + tile[ly + 1][lx] +
                       tile[ly + 1][lx + 2];
        out[get_global_id(1) * width + get_global_id(0)] =
            0.2f * (around + tile[ly + 1][lx + 1]);
    }
);

void heat(void)
{
    const int width = 1200 * grow, height = 800 * grow, n = width * height;
    const float *in = random_floats(n, 0, 100);
    cl_mem out = output(n * sizeof *in);

    build(source, "");
    STEP("diffuse", RANGE(width, height), RANGE(16, 16), MEM(out), MEM(input(in, n * sizeof *in)),
         INT(width), INT(height));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, n, 50000) {
            int x = i % width, y = i / width;
            double sum = (double)in[i] + in[i - (x > 0)] + in[i + (x < width - 1)] +
                         in[i - (y > 0) * width] + in[i + (y < height - 1) * width];
            expect_near(i, got[i], 0.2 * sum, 1e-4);
        }
    }
}
