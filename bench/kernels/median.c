/* Private arrays: a 3x3 median filter. */
#include "workloads.h"

#include <stdlib.h>

static const char median_source[] = SOURCE(
    __kernel void median(__global uchar *out, __global const uchar *in, int width, int height)
    {
        int x = get_global_id(0);
        int y = get_global_id(1);
        if (x >= width || y >= height)
            return;
        uchar window[9];
        int count = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                window[count++] =
                    in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
        /* Selection sort, as far as the middle. */
        for (int i = 0; i < 5; i++) {
            int least = i;
            for (int j = i + 1; j < 9; j++)
                if (window[j] < window[least])
                    least = j;
            uchar swap = window[i];
            window[i] = window[least];
            window[least] = swap;
        }
        out[y * width + x] = window[4];
    }
);

static int compare_bytes(const void *a, const void *b)
{
    return *(const uint8_t *)a - *(const uint8_t *)b;
}

void median(void)
{
    const int width = 500 * grow, height = 380 * grow, n = width * height;
    const uint8_t *in = random_bytes(n);
    cl_mem out = output(n);

    build(median_source, "");
    STEP("median", RANGE(width, height), RANGE(16, 16), MEM(out), MEM(input(in, n)), INT(width),
         INT(height));
    while (launch()) {
        const uint8_t *got = result(out);
        FOR_SAMPLES (i, n, 20000) {
            uint8_t window[9];
            for (int t = 0; t < 9; t++)
                window[t] = in[clamp_int(i / width + t / 3 - 1, 0, height - 1) * width +
                               clamp_int(i % width + t % 3 - 1, 0, width - 1)];
            qsort(window, 9, 1, compare_bytes);
            expect_equal(i, got[i], window[4]);
        }
    }
}
