/* Double precision: a batch of self-sorting radix-2 FFTs, one kernel per stage. */
#include "workloads.h"

#include <math.h>

static const char fft_source[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" SOURCE(
    __kernel void fft_stage(__global double2 *out, __global const double2 *in,
                            __global const double2 *roots, int span, int length)
    {
        int i = get_global_id(0);
        int base = get_global_id(1) * length;
        int k = i & (span - 1);
        double2 w = roots[k * (length / (2 * span))];
        double2 a = in[base + i];
        double2 b = in[base + i + length / 2];
        double2 t = (double2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
        int j = base + 2 * i - k;
        out[j] = a + t;
        out[j + span] = a - t;
    }
);

void fft_double(void)
{
    const int length = 1024, batch = 192 * grow * grow, n = length * batch;
    double *signal = allocate(2 * n * sizeof *signal);
    double *roots = allocate(2 * length * sizeof *roots);
    for (int i = 0; i < 2 * n; i++)
        signal[i] = random_word() / 3e9 - 0.7;
    for (int k = 0; k < length; k++) {
        roots[2 * k] = cos(2 * PI * k / length);
        roots[2 * k + 1] = -sin(2 * PI * k / length);
    }
    const size_t bytes = n * sizeof(cl_double2);
    cl_mem table = input(roots, length * sizeof(cl_double2));
    cl_mem latest = input(signal, bytes), work[2] = {output(bytes), output(bytes)};

    build(fft_source, "");
    for (int span = 1, side = 0; span < length; span *= 2, side ^= 1) {
        STEP("fft_stage", RANGE(length / 2, batch), ANY_GROUP, MEM(work[side]), MEM(latest),
             MEM(table), INT(span), INT(length));
        latest = work[side];
    }
    while (launch()) {
        const double *got = result(latest);
        FOR_SAMPLES (i, n, 3000) { /* the direct sum */
            const int bin = i % length;
            double re = 0, im = 0;
            for (int t = 0; t < length; t++) {
                const double *x = signal + 2 * (i - bin + t), *w = roots + 2 * (bin * t % length);
                re += x[0] * w[0] - x[1] * w[1];
                im += x[0] * w[1] + x[1] * w[0];
            }
            expect_near(2 * i, got[2 * i], re, 1e-10);
            expect_near(2 * i + 1, got[2 * i + 1], im, 1e-10);
        }
    }
}
