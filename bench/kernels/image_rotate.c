/* Images: rotation about the centre with bilinear filtering. */
#include "workloads.h"

#include <math.h>

static const char image_rotate_source[] = SOURCE(
    __constant sampler_t bilinear =
        CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

    __kernel void rotate_image(__write_only image2d_t out, __read_only image2d_t in, float cosine,
                               float sine)
    {
        int2 pos = (int2)(get_global_id(0), get_global_id(1));
        float2 centre = 0.5f * convert_float2(get_image_dim(in));
        float2 d = convert_float2(pos) + 0.5f - centre;
        float2 from = centre + (float2)(cosine * d.x - sine * d.y, sine * d.x + cosine * d.y);
        write_imagef(out, pos, read_imagef(in, bilinear, from));
    }
);

void image_rotate(void)
{
    const int width = 576 * grow, height = 432 * grow, n = width * height;
    const uint8_t *in = random_bytes(4 * n);
    const float cosine = cosf(0.4f), sine = sinf(0.4f);
    cl_mem out = output_image(CL_UNORM_INT8, width, height);

    build(image_rotate_source, "");
    STEP("rotate_image", RANGE(width, height), ANY_GROUP, MEM(out),
         MEM(input_image(in, CL_UNORM_INT8, width, height)), FLOAT(cosine), FLOAT(sine));
    while (launch()) {
        const uint8_t *got = result(out);
        FOR_SAMPLES (i, n, 30000) {
            const int row = i / width;
            double dx = i % width - (width - 1) / 2.0, dy = row - (height - 1) / 2.0;
            double u = (width - 1) / 2.0 + cosine * dx - sine * dy;
            double v = (height - 1) / 2.0 + sine * dx + cosine * dy, want[4] = {0};
            for (int corner = 0; corner < 4; corner++) {
                int x = (int)floor(u) + corner % 2, y = (int)floor(v) + corner / 2;
                int texel = clamp_int(y, 0, height - 1) * width + clamp_int(x, 0, width - 1);
                for (int c = 0; c < 4; c++)
                    want[c] += (1 - fabs(u - x)) * (1 - fabs(v - y)) * in[4 * texel + c];
            }
            for (int c = 0; c < 4; c++) /* leaves room for 8-bit filter weights */
                expect_near(4 * i + c, got[4 * i + c], want[c], 2.7);
        }
    }
}
