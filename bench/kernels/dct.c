/* Two-dimensional private arrays: the cosine transform of one 8x8 block in each work-item. */
#include "workloads.h"

#include <math.h>

static const char source[] = SOURCE(
    __kernel void dct(__global float *out, __global const uchar *in, __constant float *basis,
                      int width)
    {
        int corner = get_global_id(1) * 8 * width + get_global_id(0) * 8;
        float rows[8][8];
        for (int y = 0; y < 8; y++) {
            float8 pixels = convert_float8(vload8(0, in + corner + y * width));
            for (int u = 0; u < 8; u++) {
                float8 terms = pixels * vload8(u, basis);
                rows[y][u] = dot(terms.lo + terms.hi, (float4)(1.0f));
            }
        }
        for (int v = 0; v < 8; v++) {
            for (int u = 0; u < 8; u++) {
                float sum = 0.0f;
                for (int y = 0; y < 8; y++)
                    sum += rows[y][u] * basis[v * 8 + y];
                out[corner + v * width + u] = sum;
            }
        }
    }
);

void dct(void)
{
    const int width = 1536, height = 1024 * grow, n = width * height;
    const uint8_t *in = random_bytes(n);
    float basis[8][8];
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++)
            basis[u][x] = (float)(cos((2 * x + 1) * u * PI / 16) * (u ? 0.5 : sqrt(0.125)));
    cl_mem out = output(n * sizeof(float));

    build(source, "");
    STEP("dct", RANGE(width / 8, height / 8), ANY_GROUP, MEM(out), MEM(input(in, n)),
         MEM(input(basis, sizeof basis)), INT(width));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, n, 10000) {
            int u = i % 8, v = i / width % 8;
            double sum = 0;
            for (int y = 0; y < 8; y++)
                for (int x = 0; x < 8; x++)
                    sum += (double)basis[u][x] * basis[v][y] * in[i + (y - v) * width + x - u];
            expect_near(i, got[i], sum, 2e-3);
        }
    }
}
