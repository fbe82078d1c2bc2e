/* N-body: all-pairs gravity, with the mass in w. */
#include "workloads.h"

#include <float.h>
#include <math.h>

static const char nbody_source[] = SOURCE(
    __kernel void gravity(__global float4 *accel, __global const float4 *bodies, float softening,
                          int n)
    {
        int i = get_global_id(0);
        if (i >= n)
            return;
        float4 self = bodies[i];
        float4 sum = (float4)(0.0f);
        for (int j = 0; j < n; j++) {
            float4 other = bodies[j];
            float4 d = other - self;
            d.w = 0.0f;
            float inv = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
            sum += d * (other.w * inv * inv * inv);
        }
        accel[i] = sum;
    }
);

void nbody(void)
{
    const int n = 2800 * grow;
    const float *bodies = random_floats(4 * n, 0.5f, 10), softening = 0.05f;
    cl_mem accel = output(n * sizeof(cl_float4));

    build(nbody_source, "");
    STEP("gravity", RANGE(n), RANGE(64), MEM(accel), MEM(input(bodies, n * sizeof(cl_float4))),
         FLOAT(softening), INT(n));
    while (launch()) {
        const float *got = result(accel);
        FOR_SAMPLES (i, n, 300) {
            double sum[4] = {0}, size[4] = {0};
            for (int j = 0; j < n; j++) {
                double d[3], r2 = softening;
                for (int c = 0; c < 3; c++) {
                    d[c] = (double)bodies[4 * j + c] - bodies[4 * i + c];
                    r2 += d[c] * d[c];
                }
                double pull = bodies[4 * j + 3] / (r2 * sqrt(r2));
                for (int c = 0; c < 3; c++) {
                    sum[c] += pull * d[c];
                    size[c] += pull * fabs(d[c]);
                }
            }
            for (int c = 0; c < 4; c++)
                expect_near(4 * i + c, got[4 * i + c], sum[c], n * FLT_EPSILON * size[c]);
        }
    }
}
