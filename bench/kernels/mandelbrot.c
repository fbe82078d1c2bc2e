/* Divergent loops: the Mandelbrot set. */
#include "workloads.h"

#include <float.h>
#include <math.h>

static const char mandelbrot_source[] = SOURCE(
    __kernel void mandelbrot(__global int *counts, float left, float top, float pitch, int width,
                             int limit)
    {
        int px = get_global_id(0);
        int py = get_global_id(1);
        float cx = left + px * pitch;
        float cy = top + py * pitch;
        float x = 0.0f, y = 0.0f;
        int count = 0;
        while (count < limit && x * x + y * y <= 4.0f) {
            float next = x * x - y * y + cx;
            y = 2.0f * x * y + cy;
            x = next;
            count++;
        }
        counts[py * width + px] = count;
    }
);

/* The orbit is chaotic, so carry a bound on float error and accept any count it allows. */
static void expect_escape(int index, int got, double cx, double cy, int limit)
{
    double x = 0, y = 0, error = 0;
    int earliest = limit, latest = 0;
    for (; latest < limit; latest++) {
        double r = sqrt(x * x + y * y), reach = r + error, next = x * x - y * y + cx;
        if (reach > 2 - 1e-6 && earliest == limit)
            earliest = latest;
        if (r - error > 2 + 1e-6)
            break;
        if (error > 4) {
            latest = limit;
            break;
        }
        error = (r + reach) * error + 2 * FLT_EPSILON * (reach * reach + fabs(cx) + fabs(cy));
        y = 2 * x * y + cy;
        x = next;
    }
    expect_between(index, got, earliest, latest);
}

void mandelbrot(void)
{
    const int width = 768 * grow, height = 576 * grow, limit = 256;
    const float pitch = 0x1p-8f; /* dyadic, so that every coordinate is exact */
    const float left = -2.125f + random_below(64) * 0x1p-12f;
    const float top = -1.125f + random_below(64) * 0x1p-12f;
    cl_mem counts = output(width * height * sizeof(cl_int));

    build(mandelbrot_source, "");
    STEP("mandelbrot", RANGE(width, height), ANY_GROUP, MEM(counts), FLOAT(left), FLOAT(top),
         FLOAT(pitch), INT(width), INT(limit));
    while (launch()) {
        const cl_int *got = result(counts);
        FOR_SAMPLES (i, width * height, 15000) {
            const int row = i / width;
            expect_escape(i, got[i], left + i % width * pitch, top + row * pitch, limit);
        }
    }
}
