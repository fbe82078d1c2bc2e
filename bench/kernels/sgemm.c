/* Matrix multiply, straight from global memory and through local tiles. */
#include "workloads.h"

#include <float.h>
#include <math.h>

static const char sgemm_naive_source[] = SOURCE(
    __kernel void sgemm(__global float *c, __global const float *a, __global const float *b,
                        int rows, int cols, int depth)
    {
        int col = get_global_id(0);
        int row = get_global_id(1);
        if (row >= rows || col >= cols)
            return;
        float sum = 0.0f;
        for (int k = 0; k < depth; k++)
            sum += a[row * depth + k] * b[k * cols + col];
        c[row * cols + col] = sum;
    }
);

static const char sgemm_tiled_source[] = SOURCE(
    __kernel void sgemm(__global float *c, __global const float *a, __global const float *b,
                        int rows, int cols, int depth)
    {
        __local float a_tile[TILE][TILE];
        __local float b_tile[TILE][TILE];
        int tx = get_local_id(0), ty = get_local_id(1);
        int col = get_global_id(0), row = get_global_id(1);
        float sum = 0.0f;
        for (int base = 0; base < depth; base += TILE) {
            a_tile[ty][tx] = a[row * depth + base + tx];
            b_tile[ty][tx] = b[(base + ty) * cols + col];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < TILE; k++)
                sum += a_tile[ty][k] * b_tile[k][tx];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[row * cols + col] = sum;
    }
);

static void sgemm(const char *source, int rows, int cols, int depth)
{
    const float *a = random_floats(rows * depth, -1, 1), *b = random_floats(depth * cols, -1, 1);
    cl_mem c = output(rows * cols * sizeof(float));

    build(source, "-DTILE=16");
    STEP("sgemm", RANGE(cols, rows), RANGE(16, 16), MEM(c), MEM(input(a, rows * depth * sizeof *a)),
         MEM(input(b, depth * cols * sizeof *b)), INT(rows), INT(cols), INT(depth));
    while (launch()) {
        const float *got = result(c);
        FOR_SAMPLES (i, rows * cols, 5000) {
            double sum = 0, size = 0;
            for (int k = 0; k < depth; k++) {
                double term = (double)a[i / cols * depth + k] * b[k * cols + i % cols];
                sum += term;
                size += fabs(term);
            }
            expect_near(i, got[i], sum, depth * FLT_EPSILON * size);
        }
    }
}

void sgemm_naive(void)
{
    sgemm(sgemm_naive_source, 250 * grow, 270 * grow, 240 * grow);
}

void sgemm_tiled(void)
{
    sgemm(sgemm_tiled_source, 256 * grow, 352 * grow, 288 * grow);
}
