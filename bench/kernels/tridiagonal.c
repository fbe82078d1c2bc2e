/* A sweep down and up a private array: Thomas's algorithm for each column. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void solve(__global float *x, __global const float *right, int length, float off)
    {
        int column = get_global_id(0), columns = get_global_size(0);
        float factor[128], carried = 0, last = 0;
        for (int i = 0; i < length; i++) {
            float pivot = 1 / (1 - off * last);
            factor[i] = last = off * pivot;
            x[i * columns + column] = carried = (right[i * columns + column] - off * carried) * pivot;
        }
        for (int i = length - 2; i >= 0; i--)
            carried = x[i * columns + column] -= factor[i] * carried;
    }
);

void tridiagonal(void)
{
    const int columns = 9600 * grow, length = 100, n = columns * length;
    const float *right = random_floats(n, -1, 1);
    cl_mem x = output(n * sizeof *right);

    build(source, "");
    STEP("solve", RANGE(columns), RANGE(32), MEM(x), MEM(input(right, n * sizeof *right)),
         INT(length), FLOAT(0.25F));
    while (launch()) {
        const float *got = result(x);
        FOR_SAMPLES (i, n, 50000) {
            double above = i >= columns ? got[i - columns] : 0;
            double below = i + columns < n ? got[i + columns] : 0;
            expect_near(i, got[i] + 0.25 * (above + below), right[i], 1e-5);
        }
    }
}
