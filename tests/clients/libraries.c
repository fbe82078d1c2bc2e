/* CLBlast and clFFT, which generate their kernels, against sums worked out here. */
#include "support/support.h"

#include <clFFT.h>
#include <clblast_c.h>
#include <complex.h>
#include <math.h>

CL_SUITE(libraries);

static cl_mem random_floats(float *values, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(next_random(&seed) % 2001) / 1000 - 1;
    return make_buffer(count * sizeof *values, values);
}

Test(libraries, clblast_multiplies_matrices_of_odd_sizes)
{
    enum { M = 45, N = 70, K = 33 };
    static float a[M * K], b[K * N], c[M * N];
    cl_mem product = make_buffer(sizeof c, NULL);
    cr_assert_eq(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, M, N,
                              K, 2, random_floats(a, M * K, 1), 0, K, random_floats(b, K * N, 2), 0,
                              N, 0, product, 0, N, &cl.queue, NULL),
                 CLBlastSuccess);
    read_buffer(product, c, sizeof c);
    for (int at = 0; at < M * N; at++) {
        double sum = 0;
        for (int k = 0; k < K; k++)
            sum += 2.0 * a[at / N * K + k] * b[k * N + at % N];
        cr_assert_float_eq(c[at], sum, 1e-4);
    }
    CLBlastClearCache();
}

static void expect_transformed(size_t length)
{
    static float signal[2 * 1024], spectrum[2 * 1024];
    cl_mem buffer = random_floats(signal, 2 * length, length);
    clfftPlanHandle plan;
    CL_OK(clfftCreateDefaultPlan(&plan, cl.context, CLFFT_1D, &length));
    CL_OK(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &cl.queue, 0, NULL, NULL, &buffer, NULL,
                                NULL));
    read_buffer(buffer, spectrum, 2 * length * sizeof *spectrum);
    CL_OK(clfftDestroyPlan(&plan));

    for (size_t bin = 0; bin < length; bin += 7) {
        double complex sum = 0;
        for (size_t i = 0; i < length; i++)
            sum += (signal[2 * i] + I * signal[2 * i + 1]) *
                   cexp(-2 * M_PI * I * (double)(bin * i) / (double)length);
        cr_assert_lt(cabs(sum - spectrum[2 * bin] - I * spectrum[2 * bin + 1]), 1e-3);
    }
}

Test(libraries, clfft_transforms_lengths_of_several_radices)
{
    clfftSetupData setup;
    CL_OK(clfftInitSetupData(&setup));
    CL_OK(clfftSetup(&setup));
    expect_transformed(256);
    expect_transformed(3 * 5 * 7);
    CL_OK(clfftTeardown());
}
