/* One built-in at a time, called so often by each work-item that it alone sets the pace. */
#include "kernels/harness.h"

#include <math.h>
#include <stdio.h>

enum { CALLS = 64 }; /* by each work-item */

/* ---- Math ---- */

static const char math_source[] = SOURCE(
    __kernel void sum(__global float *out, __global const float *in, float step)
    {
        T x = in[get_global_id(0)], y = in[get_global_id(0) ^ 1], sum = 0;
        for (int i = 0; i < CALLS; i++, x += step)
            sum += CALL;
        out[get_global_id(0)] = sum;
    }
);

struct function {
    const char *call;
    double (*exact)(double x, double y);
    float low, high;
};

static void sum_function(const struct function *function, const char *type)
{
    const int count = 16384 * grow * grow;
    const float step = (function->high - function->low) / 1024;
    const float *in = random_floats(count, function->low, function->high - CALLS * step);
    cl_mem out = output(count * sizeof(float));
    char source[sizeof math_source + 128];

    snprintf(source, sizeof source, "#define CALLS %d\n#define T %s\n#define CALL %s\n%s", CALLS,
             type, function->call, math_source);
    build(source, "");
    STEP("sum", RANGE(count), ANY_GROUP, MEM(out), MEM(input(in, count * sizeof *in)), FLOAT(step));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, count, 200) {
            double sum = 0, size = 1;
            for (int call = 0; call < CALLS; call++) {
                double value = function->exact(in[i] + (double)call * step, in[i ^ 1]);
                sum += value;
                size += fabs(value);
            }
            expect_near(i, got[i], sum, 1e-3 * size);
        }
    }
}

/* X(name, the call, the same in C, the range of the arguments) */
#define UNARY(X, name, ...) X(name, name(x), name(x), __VA_ARGS__)
#define BINARY(X, name, ...) X(name, name(x, y), name(x, y), __VA_ARGS__)
// clang-format off
#define FUNCTIONS(X)                                                                               \
    UNARY(X, exp, -10, 10) UNARY(X, exp2, -10, 10) UNARY(X, exp10, -4, 4) UNARY(X, expm1, -4, 4)   \
    UNARY(X, sinh, -4, 4) UNARY(X, cosh, -4, 4) UNARY(X, tanh, -4, 4)                              \
    UNARY(X, log, 0.1f, 100) UNARY(X, log2, 0.1f, 100) UNARY(X, log10, 0.1f, 100)                  \
    UNARY(X, log1p, -0.5f, 10) UNARY(X, asinh, -10, 10) UNARY(X, acosh, 1.1f, 10)                  \
    UNARY(X, atanh, -0.9f, 0.9f)                                                                   \
    BINARY(X, pow, 0.1f, 4) X(powr, powr(x, y), pow(x, y), 0.1f, 4)                                \
    X(pown, pown(x, (int)y), pow(x, (int)y), 0.1f, 8)                                              \
    X(rootn, rootn(x, (int)y), pow(x, 1.0 / (int)y), 1, 8)                                         \
    UNARY(X, sqrt, 0.1f, 100) X(rsqrt, rsqrt(x), 1 / sqrt(x), 0.1f, 100) UNARY(X, cbrt, 0.1f, 100) \
    X(divide, y / x, y / x, 0.1f, 100) BINARY(X, hypot, -10, 10)                                   \
    UNARY(X, sin, -10, 10) UNARY(X, cos, -10, 10) UNARY(X, tan, -1.5f, 1.5f)                       \
    X(sinpi, sinpi(x), sin(PI * x), -4, 4) X(cospi, cospi(x), cos(PI * x), -4, 4)                  \
    UNARY(X, asin, -0.99f, 0.99f) UNARY(X, acos, -0.99f, 0.99f) UNARY(X, atan, -10, 10)            \
    BINARY(X, atan2, 0.1f, 10)                                                                     \
    UNARY(X, erf, -3, 3) UNARY(X, erfc, -3, 3) UNARY(X, tgamma, 0.1f, 20)                          \
    UNARY(X, lgamma, 0.1f, 20)                                                                     \
    X(fmod, fmod(y * 10, x), fmod(y * 10, x), 1, 9)                                                \
    X(ldexp, ldexp(x, (int)y), ldexp(x, (int)y), -8, 8) UNARY(X, round, 1000, 2024)
// clang-format on

#define DEFINE(name, call, in_c, ...)                                                              \
    static double exact_##name(double x, double y)                                                 \
    {                                                                                              \
        (void)y;                                                                                   \
        return in_c;                                                                               \
    }                                                                                              \
    static const struct function function_##name = {#call, exact_##name, __VA_ARGS__};             \
    static void name##_float(void)                                                                 \
    {                                                                                              \
        sum_function(&function_##name, "float");                                                   \
    }                                                                                              \
    static void name##_double(void)                                                                \
    {                                                                                              \
        sum_function(&function_##name, "double");                                                  \
    }
FUNCTIONS(DEFINE)

/* ---- Images: samples along a line from each pixel towards the centre ---- */

static const char image_source[] = SOURCE(
    __kernel void sum(__global float4 *out, __read_only image2d_t in, sampler_t sampler, float unit)
    {
        float2 at = (float2)(get_global_id(0), get_global_id(1)) + 0.5f;
        float2 step = (0.5f * convert_float2(get_image_dim(in)) - at) / 4096;
        float4 sum = 0;
        for (int i = 0; i < CALLS; i++, at += step)
            sum += read_imagef(in, sampler, at * unit);
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum / CALLS;
    }
);

/* So smooth that a sample is near this, whatever the filter. */
static double shade(double x, double y, int channel)
{
    return 0.5 + 0.5 * sin((x + channel * y) / 128);
}

static cl_mem shaded_image(cl_channel_type type, int side)
{
    const int count = 4 * side * side;
    float *floats = allocate(count * sizeof *floats);
    uint8_t *bytes = allocate(count);
    for (int i = 0; i < count; i++) {
        const int x = i / 4 % side, y = i / 4 / side;
        floats[i] = (float)shade(x + 0.5, y + 0.5, i % 4);
        bytes[i] = (uint8_t)lrintf(255 * floats[i]);
    }
    return input_image(type == CL_FLOAT ? (void *)floats : bytes, type, side, side);
}

static void sum_samples(cl_channel_type type, cl_addressing_mode addressing, cl_filter_mode filter)
{
    const int side = 128 * grow, count = 4 * side * side;
    const bool is_normalised = addressing == CL_ADDRESS_REPEAT;
    cl_mem out = output(count * sizeof(float));
    char options[32];

    snprintf(options, sizeof options, "-DCALLS=%d", CALLS);
    build(image_source, options);
    STEP("sum", RANGE(side, side), ANY_GROUP, MEM(out), MEM(shaded_image(type, side)),
         VALUE(cl_sampler, sampler(is_normalised, addressing, filter)),
         FLOAT(is_normalised ? 1.0f / side : 1));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (i, count, 2000) {
            const int row = i / 4 / side;
            double x = i / 4 % side + 0.5, y = row + 0.5, sum = 0;
            for (int call = 0; call < CALLS; call++)
                sum += shade(x + (0.5 * side - x) * call / 4096, y + (0.5 * side - y) * call / 4096,
                             i % 4);
            expect_near(i, got[i], sum / CALLS, 0.02);
        }
    }
}

#define SAMPLERS(X)                                                                                \
    X(nearest, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST)                                        \
    X(linear, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR)                                          \
    X(linear_border, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR)                                           \
    X(linear_repeat, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR)

#define DEFINE_SAMPLING(name, ...)                                                                 \
    static void name##_bytes(void)                                                                 \
    {                                                                                              \
        sum_samples(CL_UNORM_INT8, __VA_ARGS__);                                                   \
    }                                                                                              \
    static void name##_floats(void)                                                                \
    {                                                                                              \
        sum_samples(CL_FLOAT, __VA_ARGS__);                                                        \
    }
SAMPLERS(DEFINE_SAMPLING)

#define ROW(name, needs) {#name, name, needs},
#define MATH_ROWS(name, ...) ROW(name##_float, NEEDS_NOTHING) ROW(name##_double, NEEDS_DOUBLE)
#define IMAGE_ROWS(name, ...) ROW(name##_bytes, NEEDS_IMAGES) ROW(name##_floats, NEEDS_IMAGES)
const Workload workloads[] = {FUNCTIONS(MATH_ROWS) SAMPLERS(IMAGE_ROWS)};
const size_t workload_count = COUNT(workloads);
