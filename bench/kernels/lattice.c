/* Nine streams in and nine out: a lattice Boltzmann step with periodic borders. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void collide(__global float *out, __global const float *in, int width, int height)
    {
        int x = get_global_id(0), y = get_global_id(1), cells = width * height;
        float f[9], density = 0.0f;
        float2 flow = 0.0f;
        for (int q = 0; q < 9; q++) {
            int2 e = (int2)(q % 3 - 1, q / 3 - 1);
            int from_x = (x - e.x + width) % width, from_y = (y - e.y + height) % height;
            f[q] = in[q * cells + from_y * width + from_x];
            density += f[q];
            flow += f[q] * convert_float2(e);
        }
        flow /= density;
        for (int q = 0; q < 9; q++) {
            float along = 3.0f * dot(flow, (float2)(q % 3 - 1, q / 3 - 1));
            float weight = (q % 3 == 1 ? 4.0f : 1.0f) * (q / 3 == 1 ? 4.0f : 1.0f) / 36.0f;
            float rest = weight * density * (1 + along + 0.5f * along * along - 1.5f * dot(flow, flow));
            out[q * cells + y * width + x] = mix(f[q], rest, 0.8f);
        }
    }
);

static void expect_cell(const float *got, const float *in, int cell, int width, int height)
{
    const int n = width * height;
    double f[9], density = 0, u = 0, v = 0;
    for (int q = 0; q < 9; q++) {
        int ex = q % 3 - 1, ey = q / 3 - 1;
        f[q] =
            in[q * n + (cell / width - ey + height) % height * width + (cell - ex + width) % width];
        density += f[q];
        u += f[q] * ex;
        v += f[q] * ey;
    }
    u /= density;
    v /= density;
    for (int q = 0; q < 9; q++) {
        int ex = q % 3 - 1, ey = q / 3 - 1;
        double along = 3 * (u * ex + v * ey), weight = (ex ? 1 : 4) * (ey ? 1 : 4) / 36.0;
        double rest = weight * density * (1 + along + along * along / 2 - 1.5 * (u * u + v * v));
        expect_near(q * n + cell, got[q * n + cell], 0.2 * f[q] + 0.8 * rest, 1e-5);
    }
}

void lattice(void)
{
    const int width = 600 * grow, height = 400 * grow, n = width * height;
    const float *in = random_floats(9 * n, 0.1f, 0.2f);
    cl_mem out = output(9 * n * sizeof *in);

    build(source, "");
    STEP("collide", RANGE(width, height), RANGE(40, 4), MEM(out),
         MEM(input(in, 9 * n * sizeof *in)), INT(width), INT(height));
    while (launch())
        FOR_SAMPLES (i, n, 10000)
            expect_cell(result(out), in, i, width, height);
}
