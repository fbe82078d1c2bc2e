/* Shader style: octaves of value noise from small functions, floor, mix and a hash. */
#include "workloads.h"

#include <math.h>

static const char source[] = SOURCE(
    float lattice_value(int2 cell)
    {
        uint h = cell.x * 0x27d4eb2du ^ cell.y * 0x165667b1u;
        h = (h ^ h >> 15) * 0x85ebca6bu;
        return (h >> 8) * 0x1p-24f;
    }

    float value_noise(float2 p)
    {
        float2 corner = floor(p), t = smoothstep(0.0f, 1.0f, p - corner);
        int2 cell = convert_int2(corner);
        return mix(mix(lattice_value(cell), lattice_value(cell + (int2)(1, 0)), t.x),
                   mix(lattice_value(cell + (int2)(0, 1)), lattice_value(cell + 1), t.x), t.y);
    }

    __kernel void clouds(__global float *out, int octaves)
    {
        float2 p = (float2)(get_global_id(0), get_global_id(1)) / 128.0f;
        float sum = 0.0f, amplitude = 0.5f;
        for (int i = 0; i < octaves; i++, p *= 2.0f, amplitude *= 0.5f)
            sum += amplitude * value_noise(p);
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
    }
);

static double value_noise(double x, double y)
{
    double sum = 0, u = x - floor(x), v = y - floor(y);
    u *= u * (3 - 2 * u);
    v *= v * (3 - 2 * v);
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t h =
            ((uint32_t)x + corner % 2) * 0x27d4eb2dU ^ ((uint32_t)y + corner / 2) * 0x165667b1U;
        h = (h ^ h >> 15) * 0x85ebca6bU;
        sum += (corner % 2 ? u : 1 - u) * (corner / 2 ? v : 1 - v) * (h >> 8) * 0x1p-24;
    }
    return sum;
}

void noise(void)
{
    const int width = 960 * grow, height = 544 * grow, octaves = 6;
    cl_mem out = output(width * height * sizeof(float));

    build(source, "");
    STEP("clouds", RANGE(width, height), RANGE(8, 8), MEM(out), INT(octaves));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, width * height, 10000) {
            int x = i % width, y = i / width;
            double sum = 0;
            for (int o = 0; o < octaves; o++)
                sum += ldexp(value_noise(ldexp(x, o - 7), ldexp(y, o - 7)), -1 - o);
            expect_near(i, got[i], sum, 1e-4);
        }
    }
}
