/* Branches on a pixel's parity: the green channel of a Bayer sensor, along edges. */
#include "workloads.h"

#include <stdlib.h>

static const char source[] = SOURCE(
    __kernel void green(__global ushort *out, __global const ushort *raw, int width, int height)
    {
        int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
        if (x >= width || y >= height)
            return;
        if ((x + y) % 2 == 1 || x == 0 || y == 0 || x == width - 1 || y == height - 1) {
            out[at] = raw[at];
            return;
        }
        int left = raw[at - 1], right = raw[at + 1], up = raw[at - width], down = raw[at + width];
        out[at] = abs(left - right) < abs(up - down) ? hadd(left, right) : hadd(up, down);
    }
);

void demosaic(void)
{
    const int width = 2010, height = 1340 * grow, n = width * height;
    const uint16_t *raw = random_bytes(2 * n);
    cl_mem out = output(2 * n);

    build(source, "");
    STEP("green", RANGE(width, height), RANGE(16, 8), MEM(out), MEM(input(raw, 2 * n)), INT(width),
         INT(height));
    while (launch()) {
        const uint16_t *got = result(out);
        FOR_SAMPLES (i, n, 50000) {
            int x = i % width, y = i / width, step = 0;
            if ((x + y) % 2 == 0 && x % (width - 1) && y % (height - 1))
                step =
                    abs(raw[i - 1] - raw[i + 1]) < abs(raw[i - width] - raw[i + width]) ? 1 : width;
            expect_equal(i, got[i], (raw[i - step] + raw[i + step]) / 2);
        }
    }
}
