/* Arithmetic with halves, and those of their functions that math.c does not measure. */
#include "evaluate.h"

#include <math.h>

CL_SUITE(halves);
OLD_PROCESSOR_SUITE(halves_without_f16c);

#define FP16 "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"

static double next_after(double x, double y)
{
    if (isunordered(x, y) || x == y)
        return isnan(x) ? x : y;
    if (isinf(x))
        return copysign(CL_HALF_MAX, x);
    double within = nextafter(x, y);
    double step = x == 0 ? 0x1p-24 : ldexp(1, BT_MAX(ilogb(within), -14) - 10);
    double next = x < y ? x + step : x - step;
    return next == 0 ? copysign(0, x) : next;
}

static double fraction(double x)
{
    if (x == 0 || !isfinite(x))
        return isnan(x) ? x : copysign(0, x);
    return fmin(x - floor(x), 0x1.ffcp-1);
}

/* A name, OpenCL C, and C whose result, rounded to a half, is exactly the answer. A long double has
 * room for any sum of a half and a product of two. */
#define CASES(F)                                                                                   \
    F(sum, x + y, x + y)                                                                           \
    F(difference, x - y, x - y)                                                                    \
    F(product, x *y, x *y)                                                                         \
    F(quotient, x / y, x / y)                                                                      \
    F(rounded_twice, (x + y) * z, (double)(_Float16)(x + y) * z)                                   \
    F(fused, fma(x, y, z), (long double)x *y + z)                                                  \
    F(root, sqrt(x), sqrt(x))                                                                      \
    F(signs, copysign(x, y) * -fabs(z), copysign(x, y) * -fabs(z))                                 \
    F(negated_sign, copysign(x, -y) - fabs(z), copysign(x, -y) - fabs(z))                          \
    F(whole, floor(x) + rint(y), floor(x) + rint(y))                                               \
    F(fraction, fract(x, &spare), fraction(x))                                                     \
    F(excess, fdim(x, y), fdim(x, y))                                                              \
    F(next, nextafter(x, y), next_after(x, y))                                                     \
    F(choice, select(y, z, (MASK)isless(x, y)), x < y ? z : y)                                     \
    F(normal, select(y, z, (MASK)isnormal(x)), fabs(x) >= 0x1p-14 && isfinite(x) ? z : y)          \
    F(infinite, select(y, z, (MASK)(isinf(x) | isnan(z))), isinf(x) || isnan(z) ? z : y)           \
    F(negative, select(y, z, (MASK)signbit(x)), sign_of_x ? z : y)

#define AS_SOURCE(name, kernel, host) "STORE(" #kernel ");\n"
#define AS_TEXT(name, kernel, host) #kernel,
#define AS_ANSWER(name, kernel, host) (_Float16)(host),
#define AS_INDEX(name, kernel, host) CASE_##name,
enum { CASES(AS_INDEX) };
static const char *const expressions[] = {CASES(AS_TEXT)};

static _Float16 inputs[3][HALF_COUNT], results[BT_COUNT(expressions)][HALF_COUNT];

static void compare(size_t i)
{
    double x = inputs[0][i], y = inputs[1][i], z = inputs[2][i];
    bool sign_of_x = signbit(x);
    const _Float16 answers[] = {CASES(AS_ANSWER)};
    for (size_t c = 0; c < BT_COUNT(answers); c++) {
        if (c == CASE_negated_sign && isnan(y) && is_on_gpu()) /* its negation loses a NaN's sign */
            continue;
        double got = results[c][i], want = answers[c];
        if (isnan(want) ? !isnan(got) : got != want || !signbit(got) != !signbit(want))
            cr_assert_fail("%s with %a, %a, %a: %a, not %a", expressions[c], x, y, z, got, want);
    }
}

static void check_arithmetic(const char *options, size_t width)
{
    size_t count = fill_with_halves(inputs[0]);
    fill_with_partners(inputs[1], count, 2);
    fill_with_partners(inputs[2], count, 3);
    /* Products that lie halfway between two halves, and addends too small for a float to notice. */
    for (size_t i = 1; i < count; i += 8) {
        inputs[1][i] = 1.5;
        inputs[2][i] = i % 16 == 1 ? 0x1p-24 : -0x1p-24;
    }

    cl_kernel kernel = build_kernel(
        FP16 "#define ROW (65536 / vec_step(T))\n"
             "#define STORE(value) *out = value, out += ROW\n"
             "kernel void k(global T *out, global const T *in) {\n"
             "out += get_global_id(0), in += get_global_id(0);\n"
             "T x = in[0], y = in[ROW], z = in[2 * ROW], spare;\n" CASES(AS_SOURCE) "}",
        options);
    cl_mem in = make_buffer(sizeof inputs, inputs), out = make_buffer(sizeof results, NULL);
    SET_ARGS(kernel, ARG(out), ARG(in));
    launch(kernel, count / width, 0);
    read_buffer(out, results, sizeof results);
    for (size_t i = 0; i < count; i++)
        compare(i);
}

Test(halves, each_operation_rounds_once)
{
    check_arithmetic("-DT=half -DMASK=short -baton-vector", 1);
}

Test(halves, vectors_round_like_scalars)
{
    check_arithmetic("-DT=half4 -DMASK=short4", 4);
}

Test(halves_without_f16c, each_operation_rounds_once)
{
    check_arithmetic("-DT=half -DMASK=short -baton-vector", 1);
    check_arithmetic("-DT=half2 -DMASK=short2 -cl-opt-disable", 2);
}

Test(halves, geometry_does_not_overflow_on_the_way)
{
    _Float16 x[] = {24000, -32000, 0x3p-24, 0x4p-24}, got[4];
    EVALUATE("(R)(length(x), dot(x, (R)(4, 3)))", 4, {"half", got}, {"half", x}, .width = 2);
    cr_assert_arr_eq(got, ((_Float16[]){40000, 0, 0x5p-24, 0x18p-24}), sizeof got);
    EVALUATE("normalize(x)", 4, {"half", got}, {"half", x}, .width = 2);
    cr_assert_arr_eq(got, ((_Float16[]){0.6, -0.8, 0.6, 0.8}), sizeof got);
}

Test(halves, pass_as_arguments_through_local_memory_and_between_work_items)
{
    enum { GROUP = 32, COUNT = 3 * GROUP };
    _Float16 data[COUNT], scale = 0.5, terms[4] = {1, 2, 4, 8};
    for (int i = 0; i < COUNT; i++)
        data[i] = i % GROUP;
    const char *source = FP16 SOURCE(
        kernel void k(global half *data, half scale, half4 terms) {
            local half tile[32];
            event_t copied = async_work_group_copy(tile, data + 32 * get_group_id(0), 32, 0);
            wait_group_events(1, &copied);
            int i = get_local_id(0);
            half sum = work_group_reduce_add(tile[31 - i]);
            half term = shuffle(terms, (ushort2)(i, 0)).x;
            data[get_global_id(0)] = sum * scale + term + sub_group_shuffle_xor(tile[i], 1);
        }
    );
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0");
    cl_mem buffer = make_buffer(sizeof data, data);
    SET_ARGS(kernel, ARG(buffer), ARG(scale), {sizeof terms, terms});
    launch(kernel, COUNT, GROUP);
    read_buffer(buffer, data, sizeof data);
    for (int i = 0; i < COUNT; i++)
        cr_assert_eq((int)data[i], 248 + (1 << i % 4) + (i % GROUP ^ 1), "item %d", i);
}

static cl_int build_status(const char *source)
{
    cl_program program = KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL));
    return clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL);
}

Test(halves, a_program_may_have_its_own_names_for_them)
{
    static const char *const sources[] = {
        "typedef ushort4 half4; kernel void k(global half4 *p) { *p >>= 1; }",
        "ushort as_half(float x) { return x; } kernel void k(global int *p) { *p = as_half(2); }",
        "constant float HALF_MAX = 65504; kernel void k(global float *p) { *p = HALF_MAX; }",
        "#define M_PI_H 1.57f\nkernel void k(global float *p) { *p = M_PI_H; }",
        "float half2(float x) { return x / 4; } kernel void k(global float *p) { *p = half2(*p); }",
    };
    for (size_t i = 0; i < BT_COUNT(sources); i++)
        cr_expect_eq(build_status(sources[i]), CL_SUCCESS, "%s", sources[i]);
}

Test(halves, a_mistake_in_code_for_them_is_reported)
{
    cr_assert_eq(build_status("#ifdef cl_khr_fp16\nhalf4 f(int x) { return as_half4(x); }\n#endif"),
                 CL_BUILD_PROGRAM_FAILURE);
}
