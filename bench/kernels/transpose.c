/* Strided access: a transpose through a padded local tile. */
#include "workloads.h"

static const char transpose_source[] = SOURCE(
    __kernel void transpose(__global float *out, __global const float *in, int width, int height)
    {
        __local float tile[TILE][TILE + 1];
        int tx = get_local_id(0), ty = get_local_id(1);
        int x0 = get_group_id(0) * TILE, y0 = get_group_id(1) * TILE;
        if (x0 + tx < width && y0 + ty < height)
            tile[ty][tx] = in[(y0 + ty) * width + x0 + tx];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (y0 + tx < height && x0 + ty < width)
            out[(x0 + ty) * height + y0 + tx] = tile[tx][ty];
    }
);

void transpose(void)
{
    const int width = 2100 * grow, height = 1500 * grow, n = width * height;
    const float *in = random_floats(n, -1, 1);
    cl_mem out = output(n * sizeof *in);

    build(transpose_source, "-DTILE=16");
    STEP("transpose", RANGE(width, height), RANGE(16, 16), MEM(out), MEM(input(in, n * sizeof *in)),
         INT(width), INT(height));
    while (launch()) {
        const float *got = result(out);
        for (int x = 0; x < width; x++)
            for (int y = 0; y < height; y++)
                expect_near(x * height + y, got[x * height + y], in[y * width + x], 0);
    }
}
