/* Streaming: a = b + s * c. */
#include "workloads.h"

static const char triad_source[] = SOURCE(
    __kernel void triad(__global float *a, __global const float *b, __global const float *c,
                        float s, int n)
    {
        int i = get_global_id(0);
        if (i < n)
            a[i] = b[i] + s * c[i];
    }
);

void triad(void)
{
    const int n = 6000000 * grow;
    const size_t bytes = n * sizeof(float);
    const float *b = random_floats(n, -1, 1), *c = random_floats(n, -1, 1), s = 1.7f;
    cl_mem a = output(bytes);

    build(triad_source, "");
    STEP("triad", RANGE(n), ANY_GROUP, MEM(a), MEM(input(b, bytes)), MEM(input(c, bytes)), FLOAT(s),
         INT(n));
    while (launch()) {
        const float *got = result(a);
        for (int i = 0; i < n; i++)
            expect_near(i, got[i], b[i] + (double)s * c[i], 1e-6);
    }
}
