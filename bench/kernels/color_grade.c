/* Pixels: saturation and contrast on RGBA bytes. */
#include "workloads.h"

#include <math.h>

static const char color_grade_source[] = SOURCE(
    __kernel void grade(__global uchar4 *out, __global const uchar4 *in, float saturation,
                        float contrast)
    {
        int i = get_global_id(0);
        float4 pixel = convert_float4(in[i]) * (1.0f / 255.0f);
        float luma = dot(pixel, (float4)(0.299f, 0.587f, 0.114f, 0.0f));
        float4 graded = luma + (pixel - luma) * saturation;
        graded = (graded - 0.5f) * contrast + 0.5f;
        graded.w = pixel.w;
        out[i] = convert_uchar4_sat_rte(graded * 255.0f);
    }
);

void color_grade(void)
{
    const int n = 1280 * 720 * grow * grow;
    const uint8_t *in = random_bytes(4 * n);
    const float saturation = 1.3f, contrast = 1.1f;
    cl_mem out = output(4 * n);

    build(color_grade_source, "");
    STEP("grade", RANGE(n), ANY_GROUP, MEM(out), MEM(input(in, 4 * n)), FLOAT(saturation),
         FLOAT(contrast));
    while (launch()) {
        const uint8_t *got = result(out);
        FOR_SAMPLES (i, n, 100000) {
            const uint8_t *p = in + 4 * i;
            double luma = 0.299 * p[0] + 0.587 * p[1] + 0.114 * p[2];
            for (int c = 0; c < 3; c++) {
                double want = (luma + (p[c] - luma) * saturation - 127.5) * contrast + 127.5;
                expect_near(4 * i + c, got[4 * i + c], fmin(fmax(want, 0), 255), 0.501);
            }
            expect_equal(4 * i + 3, got[4 * i + 3], p[3]);
        }
    }
}
