/* Floating-point behaviour that a limit in ULPs does not describe. */
#include "evaluate.h"

#include <float.h>
#include <math.h>

CL_SUITE(reals);
OLD_PROCESSOR_SUITE(reals_without_fma);

/* Products that fall halfway between two floats, and addends too small for a double to notice. */
Test(reals_without_fma, fma_rounds_once)
{
    enum { COUNT = 4096 };
    float x[COUNT], y[COUNT], z[COUNT], got[COUNT];
    uint64_t state = 7;
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)(next_random(&state) % 8192) - 4096;
        y[i] = (float)(next_random(&state) % 32768);
        z[i] = i == 0 ? INFINITY : ldexpf(i % 3 - 1, -(i % 140));
    }
    EVALUATE("fma(x, y, z)", COUNT, {"float", got}, {"float", x}, {"float", y}, {"float", z});
    for (int i = 0; i < COUNT; i++)
        if (got[i] != fmaf(x[i], y[i], z[i]))
            cr_assert_fail("fma(%a, %a, %a) is %a", x[i], y[i], z[i], got[i]);
}

/* A refined estimate of the reciprocal would lose its correction, a denormal, to flushing. */
Test(reals_without_fma, relaxed_division_is_accurate_for_small_quotients)
{
    enum { COUNT = 1024 };
    float x[COUNT], y[COUNT], got[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = ldexpf(3000 + i, -70);
        y[i] = ldexpf(1000 + 7 * i, 48);
    }
    EVALUATE("x / y", COUNT, {"float", got}, {"float", x}, {"float", y},
             .options = "-cl-fast-relaxed-math");
    for (int i = 0; i < COUNT; i++)
        if (fabs(got[i] * (double)y[i] / x[i] - 1) > 2.5 * FLT_EPSILON)
            cr_assert_fail("%a / %a is %a", x[i], y[i], got[i]);
}

Test(reals, powers_that_fit_are_exact)
{
    double x[] = {2, 3, 10, 10, -7, 0.5, 81, 1.5}, y[] = {10, 2, 2, 6, 3, -20, 0.25, 4};
    double want[] = {1024, 9, 100, 1e6, -343, 1 << 20, 3, 5.0625}, got[8];
    EVALUATE("pow(x, y)", 8, {"double", got}, {"double", x}, {"double", y});
    cr_assert_arr_eq(got, want, sizeof want);
    EVALUATE("pow((float)x, (float)y)", 8, {"double", got}, {"double", x}, {"double", y});
    cr_assert_arr_eq(got, want, sizeof want);
}

Test(reals, fract_stays_below_one)
{
    float x[] = {-1e-30f, 2.75f, -0.0f, -INFINITY}, got[4];
    EVALUATE("fract(x, &r)", 4, {"float", got}, {"float", x});
    cr_assert_arr_eq(got, ((float[]){0x1.fffffep-1f, 0.75f, -0.0f, -0.0f}), sizeof got);
}

Test(reals, lgamma_r_gives_the_sign_of_gamma)
{
    double x[] = {2.5, -0.5, -1.5, -2.5, -3, 0};
    int got[6];
    EVALUATE("lgamma_r(x, &n), n", 6, {"int", got}, {"double", x}, .width = 3);
    cr_assert_arr_eq(got, ((int[]){1, -1, 1, -1, 0, 0}), sizeof got);
}

Test(reals, length_survives_overflow_and_underflow)
{
    float x[] = {3, 4, 0x3p100f, 0x4p100f, 0x3p-149f, 0x4p-149f, 0, 0}, got[8];
    EVALUATE("(R)length(x)", 8, {"float", got}, {"float", x}, .width = 2);
    for (int i = 0; i < 8; i += 2)
        cr_assert_eq(got[i], x[i] / 3 * 5);
}

Test(reals, normalize_handles_extreme_vectors)
{
    double x[] = {0x3p1000, -0x4p1000, 0x3p-1074, 0x4p-1074, 0, 0, -INFINITY, 1e300, NAN, 1};
    double want[] = {0.6, -0.8, 0.6, 0.8, 0, 0, -1, 0}, got[10];
    EVALUATE("normalize(x)", 10, {"double", got}, {"double", x}, .width = 2);
    for (size_t i = 0; i < BT_COUNT(want); i++)
        cr_assert_leq(fabs(got[i] - want[i]), 2 * DBL_EPSILON * fabs(want[i]), "element %zu", i);
    cr_assert(isnan(got[8]) && isnan(got[9]));
}

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

static double to_the_2_5(double x)
{
    return pow(x, 2.5);
}

Test(reals, native_and_relaxed_functions_are_good_to_five_digits)
{
    static const struct {
        const char *expression, *options;
        double (*reference)(double);
    } cases[] = {
        {"native_sin(x)", "", sin},
        {"native_cos(x)", "", cos},
        {"native_exp(x)", "", exp},
        {"native_exp10(x)", "", exp10},
        {"native_rsqrt(x)", "", reciprocal_root},
        {"native_powr(x, 2.5f)", "", to_the_2_5},
        {"cos(x)", "-cl-fast-relaxed-math", cos},
        {"log(x)", "-cl-fast-relaxed-math", log},
        {"pow(x, 2.5f)", "-cl-fast-relaxed-math", to_the_2_5},
    };
    enum { COUNT = 1000 };
    float x[COUNT], got[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = (i + 1) * 0.01f;
    for (size_t c = 0; c < BT_COUNT(cases); c++) {
        EVALUATE(cases[c].expression, COUNT, {"float", got}, {"float", x},
                 .options = cases[c].options);
        for (int i = 0; i < COUNT; i++) {
            double want = cases[c].reference(x[i]);
            if (!(fabs(got[i] - want) <= 1e-5 * fmax(1, fabs(want))))
                cr_assert_fail("%s at %g is %g", cases[c].expression, x[i], got[i]);
        }
    }
}

Test(reals, a_program_may_reuse_the_names_of_libm_and_of_built_ins)
{
    float x[] = {0x1p100f, 0};
    cl_mem buffer = make_buffer(sizeof x, x);
    const char *source = SOURCE(
        float fmodf(float a, float b) {
            return fmod(a, b) + 10;
        }
        __attribute__((overloadable)) float expm1(float a) {
            return 7;
        }
        kernel void k(global float *x) {
            x[0] = fmodf(x[0], 3);
            x[1] = expm1(x[1]) + tanh(x[1]);
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, 1, 0);
    read_buffer(buffer, x, sizeof x);
    cr_assert_arr_eq(x, ((float[]){11, 7}), sizeof x);
}

/* Here LLVM calls the C library's fma. */
Test(reals_without_fma, functions_named_as_in_libm_do_not_replace_built_ins)
{
    double x[] = {0x1p100, 3, 5, 0};
    cl_mem buffer = make_buffer(sizeof x, x);
    const char *source = SOURCE(
        __attribute__((noinline)) double own_fma(double a, double b, double c) __asm__("fma");
        __attribute__((noinline)) double own_sin(double a) __asm__("sin");
        double own_fma(double a, double b, double c) {
            return a + b + c;
        }
        double own_sin(double a) {
            return a + 7;
        }
        __attribute__((noinline)) float fmodf(float a, float b) {
            return a + b;
        }
        kernel void k(global double *x) {
            x[3] = own_sin(x[3]) + own_sin(0) + (sin(x[0]) < -0.87);
            x[0] = fmod((float)x[0], 3.0f) + fmodf(x[1], 2);
            x[1] = fma(x[1], x[2], x[2]) + own_fma(x[1], x[2], x[2]);
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, 1, 0);
    read_buffer(buffer, x, sizeof x);
    cr_assert_arr_eq(x, ((double[]){6, 33, 5, 15}), sizeof x);
}

Test(reals_without_fma, a_variable_named_as_in_libm_is_not_called)
{
    double x[] = {1, 3};
    cl_mem buffer = make_buffer(sizeof x, x);
    const char *source = SOURCE(
        constant double table[] __asm__("fma") = {5, 7};
        kernel void k(global double *x) { x[0] = fma(x[1], x[1], table[(int)x[0]]);
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, 1, 0);
    read_buffer(buffer, x, sizeof x);
    cr_assert_eq(x[0], 16);
}
