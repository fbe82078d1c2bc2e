/* Three kernels, each with floats and with halves. Both get the same numbers. */
#include "kernels/harness.h"

#include <CL/cl_half.h>
#include <math.h>

static const char source[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" SOURCE(
    __kernel void triad(__global T *out, __global const T *a, __global const T *b)
    {
        size_t i = get_global_id(0);
        out[i] = a[i] + 3 * b[i];
    }
    __kernel void sigmoid(__global T *out, __global const T *a, __global const T *b)
    {
        size_t i = get_global_id(0);
        out[i] = a[i] / (1 + exp(-b[i]));
    }
    __kernel void product(__global T *out, __global const T *a, __global const T *b)
    {
        int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
        T sum = 0;
        for (int i = 0; i < n; i++)
            sum += a[y * n + i] * b[i * n + x];
        out[y * n + x] = sum;
    }
);

enum { SIDE = 512, LENGTH = 1 << 24 };

typedef double reference(const float *a, const float *b, int i);

static double triad(const float *a, const float *b, int i)
{
    return a[i] + 3.0 * b[i];
}

static double sigmoid(const float *a, const float *b, int i)
{
    return a[i] / (1 + exp(-(double)b[i]));
}

static double product(const float *a, const float *b, int i)
{
    double sum = 0;
    for (int k = 0; k < SIDE; k++)
        sum += (double)a[i / SIDE * SIDE + k] * b[k * SIDE + i % SIDE];
    return sum;
}

/* Also rounds the floats to halves. */
static cl_mem upload(float *values, int count, bool as_halves)
{
    cl_half *halves = allocate(count * sizeof *halves);
    for (int i = 0; i < count; i++)
        values[i] = cl_half_to_float(halves[i] = cl_half_from_float(values[i], CL_HALF_RTE));
    return as_halves ? input(halves, count * sizeof *halves)
                     : input(values, count * sizeof *values);
}

static void run(const char *kernel, reference *exact, Range range, bool uses_halves)
{
    int count = (int)(range.size[0] * (range.size[1] ? range.size[1] : 1));
    float *a = random_floats(count, -0.5F, 0.5F), *b = random_floats(count, -0.5F, 0.5F);
    cl_mem out = output(count * (uses_halves ? sizeof(cl_half) : sizeof(float)));

    build(source, uses_halves ? "-DT=half" : "-DT=float");
    STEP(kernel, range, ANY_GROUP, MEM(out), MEM(upload(a, count, uses_halves)),
         MEM(upload(b, count, uses_halves)));
    while (launch()) {
        const void *got = result(out);
        FOR_SAMPLES (i, count, 2000)
            expect_near(i,
                        uses_halves ? cl_half_to_float(((const cl_half *)got)[i])
                                    : ((const float *)got)[i],
                        exact(a, b, i), uses_halves ? 0.05 : 1e-4);
    }
}

#define TWINS(kernel, ...)                                                                         \
    static void kernel##_float(void)                                                               \
    {                                                                                              \
        run(#kernel, kernel, RANGE(__VA_ARGS__), false);                                           \
    }                                                                                              \
    static void kernel##_half(void)                                                                \
    {                                                                                              \
        run(#kernel, kernel, RANGE(__VA_ARGS__), true);                                            \
    }
TWINS(triad, LENGTH)
TWINS(sigmoid, LENGTH)
TWINS(product, SIDE, SIDE)

#define ROW(name) {#name, name, NEEDS_NOTHING}
const Workload workloads[] = {ROW(triad_float),  ROW(triad_half),    ROW(sigmoid_float),
                              ROW(sigmoid_half), ROW(product_float), ROW(product_half)};
const size_t workload_count = COUNT(workloads);
