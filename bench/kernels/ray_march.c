/* float3 and geometric built-ins in a loop that ends early: marching to a lattice of balls. */
#include "workloads.h"

#include <math.h>

static const char source[] = SOURCE(
    __kernel void march(__global float *depth, int side)
    {
        float2 pixel = (float2)(get_global_id(0), get_global_id(1)) / side - 0.5f;
        float3 ray = normalize((float3)(pixel, 1));
        float t = 0;
        for (int step = 0; step < 40 && t < 8; step++) {
            float3 p = t * ray;
            float gap = length(p - floor(p) - 0.5f) - 0.3f;
            t += gap;
            if (gap < 1e-3f)
                break;
        }
        depth[get_global_id(1) * side + get_global_id(0)] = t;
    }
);

static double march(double x, double y, double nearness)
{
    double ray[3] = {x, y, 1}, norm = sqrt(x * x + y * y + 1), t = 0, gap = 1;
    for (int step = 0; step < 40 && t < 8 && gap >= nearness; step++) {
        double square = 0;
        for (int d = 0; d < 3; d++)
            square += pow(t * ray[d] / norm - floor(t * ray[d] / norm) - 0.5, 2);
        t += gap = sqrt(square) - 0.3;
    }
    return t;
}

void ray_march(void)
{
    const int side = 512 * grow, n = side * side;
    cl_mem depth = output(n * sizeof(float));

    build(source, "");
    STEP("march", RANGE(side, side), RANGE(8, 8), MEM(depth), INT(side));
    while (launch()) {
        const float *got = result(depth);
        FOR_SAMPLES (i, n, 3000) {
            int column = i % side, row = i / side;
            double x = (double)column / side - 0.5, y = (double)row / side - 0.5;
            /* Rounding decides where a ray that grazes a ball or the horizon stops. */
            double early = march(x, y, 1.1e-3), late = march(x, y, 0.9e-3);
            expect_between(i, fmin(got[i], 8), fmin(early, 8) - 0.02, late + 0.02);
        }
    }
}
