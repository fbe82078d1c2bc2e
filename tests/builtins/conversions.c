/* convert_*, and the loads and stores of halves. */
#include "evaluate.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

CL_SUITE(conversions);
OLD_PROCESSOR_SUITE(conversions_without_f16c);

enum { COUNT = 48 * 64 };
enum mode { RTE, RTZ, RTP, RTN, MODE_COUNT };
static const char *const mode_names[] = {"rte", "rtz", "rtp", "rtn"};

/* A long double holds any value of any of these. `digits` is 0 for an integer. */
static const struct type {
    const char *name;
    size_t size;
    long double lowest, highest;
    int digits, min_exponent;
} types[] = {
    {"char", 1, INT8_MIN, INT8_MAX, 0, 0},
    {"uchar", 1, 0, UINT8_MAX, 0, 0},
    {"short", 2, INT16_MIN, INT16_MAX, 0, 0},
    {"ushort", 2, 0, UINT16_MAX, 0, 0},
    {"int", 4, INT32_MIN, INT32_MAX, 0, 0},
    {"uint", 4, 0, UINT32_MAX, 0, 0},
    {"long", 8, INT64_MIN, INT64_MAX, 0, 0},
    {"ulong", 8, 0, UINT64_MAX, 0, 0},
    {"float", 4, -FLT_MAX, FLT_MAX, FLT_MANT_DIG, FLT_MIN_EXP},
    {"double", 8, -DBL_MAX, DBL_MAX, DBL_MANT_DIG, DBL_MIN_EXP},
    {"half", 2, -CL_HALF_MAX, CL_HALF_MAX, CL_HALF_MANT_DIG, CL_HALF_MIN_EXP},
};
static const struct type *const float_type = &types[8], *const double_type = &types[9],
                                *const half_type = &types[10];

static long double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, mantissa = bits & 1023;
    long double magnitude = exponent == 31  ? (mantissa ? NAN : INFINITY)
                            : exponent == 0 ? ldexpl(mantissa, -24)
                                            : ldexpl(1024 + mantissa, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static long double element(const struct type *type, const void *values, size_t i)
{
    if (type == half_type)
        return half_value(((const uint16_t *)values)[i]);
    if (type->digits)
        return type == float_type ? ((const float *)values)[i] : ((const double *)values)[i];
    uint64_t bits = 0;
    memcpy(&bits, (const char *)values + i * type->size, type->size);
    return bits > type->highest ? bits - ldexpl(1, 8 * type->size) : bits;
}

/* Powers of two give every type's limits, and a few steps from them give ties. */
static void fill(const struct type *type, void *values)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY, -0.0, 1e300, -1e-300, 65520, 1e-40};
    uint64_t state = 2;
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t r = next_random(&state), near_power = (1ul << r % 64) + (r >> 8) % 5 - 2;
        uint64_t bits = i % 2 ? near_power : next_random(&state) >> r % 64;
        double real = ldexp(bits, i % 3 ? -(int)(r >> 16 & 1) : -(int)(r >> 16 & 63));
        real = i < BT_COUNT(specials) ? specials[i] : r >> 63 ? -real : real;
        bits = r >> 63 ? -bits : bits;
        if (type == float_type)
            ((float *)values)[i] = (float)real;
        else if (type == half_type)
            ((_Float16 *)values)[i] = (_Float16)real;
        else
            memcpy((char *)values + i * type->size, type->digits ? (void *)&real : &bits,
                   type->size);
    }
}

static long double to_whole(long double x, enum mode mode)
{
    return mode == RTE ? rintl(x) : mode == RTZ ? truncl(x) : mode == RTP ? ceill(x) : floorl(x);
}

static long double converted(long double x, const struct type *to, enum mode mode)
{
    if (!to->digits)
        return isnan(x) ? 0 : fminl(fmaxl(to_whole(x, mode), to->lowest), to->highest) + 0;
    if (!isfinite(x) || x == 0)
        return x;
    int last_place = BT_MAX(ilogbl(x) + 1, to->min_exponent) - to->digits;
    long double result = ldexpl(to_whole(ldexpl(x, -last_place), mode), last_place);
    if (fabsl(result) <= to->highest)
        return result;
    return copysignl(mode == RTE || mode == (x > 0 ? RTP : RTN) ? INFINITY : to->highest, x);
}

static void compare(const struct type *from, const void *x, const struct type *to,
                    const void *results, enum mode mode)
{
    for (size_t i = 0; i < COUNT; i++) {
        long double got = element(to, results, i), want = converted(element(from, x, i), to, mode);
        if (isnan(want) ? !isnan(got) : got != want || !signbit(got) != !signbit(want))
            cr_assert_fail("%s %La to %s, %s: %La, not %La", from->name, element(from, x, i),
                           to->name, mode_names[mode], got, want);
    }
}

/* One kernel converts to every type in every mode, each into a row of its own. */
static void check_conversions_from(const struct type *from, unsigned width)
{
    static uint64_t x[COUNT], results[BT_COUNT(types)][MODE_COUNT][COUNT];
    char source[2048], options[64];
    snprintf(source, sizeof source,
             "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
             "#define PASTE(a, b, c) a##b##c\n#define JOIN(a, b, c) PASTE(a, b, c)\n"
             "#define vload(i, p) p[i]\n#define vstore(v, i, p) (p)[i] = v\n"
             "#define IN(to, mode) JOIN(vstore, N, )(JOIN(convert_##to, N, mode)(x), i, "
             "(global to *)rows); rows += %d;\n"
             "#define TO(to, sat) IN(to, sat##_rte) IN(to, sat##_rtz) IN(to, sat##_rtp) "
             "IN(to, sat##_rtn)\n"
             "#define TO_BOTH(to) TO(to, _sat) TO(u##to, _sat)\n"
             "kernel void k(global const FROM *xs, global ulong *rows) {"
             "    size_t i = get_global_id(0); JOIN(FROM, N, ) x = JOIN(vload, N, )(i, xs);"
             "    TO_BOTH(char) TO_BOTH(short) TO_BOTH(int) TO_BOTH(long)"
             "    TO(float,) TO(double,) TO(half,) }",
             COUNT);
    snprintf(options, sizeof options, "-DFROM=%s -DN=%.0u", from->name, width > 1 ? width : 0);

    fill(from, x);
    cl_kernel kernel = build_kernel(source, options);
    cl_mem in = make_buffer(sizeof x, x), out = make_buffer(sizeof results, NULL);
    SET_ARGS(kernel, ARG(in), ARG(out));
    launch(kernel, COUNT / width, 0);
    read_buffer(out, results, sizeof results);
    for (size_t to = 0; to < BT_COUNT(types); to++)
        for (enum mode mode = 0; mode < MODE_COUNT; mode++)
            compare(from, x, &types[to], results[to][mode], mode);
}

Test(conversions, scalars_round_and_saturate_between_all_types)
{
    for (size_t from = 0; from < BT_COUNT(types); from++)
        check_conversions_from(&types[from], 1);
}

Test(conversions, vectors_round_and_saturate_like_scalars)
{
    check_conversions_from(float_type, 3);
    check_conversions_from(double_type, 2);
    check_conversions_from(&types[6], 2);
}

Test(conversions_without_f16c, halves_round_and_saturate)
{
    check_conversions_from(half_type, 1);
}

static void check_half_stores(const struct type *from)
{
    static uint64_t x[COUNT];
    static uint16_t results[MODE_COUNT][COUNT];
    char options[64];
    snprintf(options, sizeof options, "-DFROM=%s -DCOUNT=%d", from->name, COUNT);
    const char *source = SOURCE(
        kernel void k(global FROM *x, global half *out) {
            size_t i = get_global_id(0);
            vstore_half(x[i], i, out);
            vstore_half_rtz(x[i], i, out + COUNT);
            if (i < COUNT / 3)
                vstore_half3_rtp(vload3(i, x), i, out + 2 * COUNT);
            if (i < COUNT / 4)
                vstorea_half4_rtn(vload4(i, x), i, out + 3 * COUNT);
        }
    );
    cl_kernel kernel = build_kernel(source, options);
    fill(from, x);
    cl_mem in = make_buffer(sizeof x, x), out = make_buffer(sizeof results, NULL);
    SET_ARGS(kernel, ARG(in), ARG(out));
    launch(kernel, COUNT, 0);
    read_buffer(out, results, sizeof results);
    for (enum mode mode = 0; mode < MODE_COUNT; mode++)
        compare(from, x, half_type, results[mode], mode);
}

static void check_halves(void)
{
    check_half_stores(float_type);
    check_half_stores(double_type);

    static uint16_t x[1 << 16];
    static float results[1 << 16];
    for (size_t i = 0; i < BT_COUNT(x); i++)
        x[i] = i;
    EVALUATE("vload_half(0, (half *)&x)", BT_COUNT(x), {"float", results}, {"ushort", x});
    for (size_t i = 0; i < BT_COUNT(x); i++)
        if (isnan(half_value(i)) ? !isnan(results[i]) : results[i] != half_value(i))
            cr_assert_fail("half %#zx loads as %a", i, results[i]);
}

Test(conversions, halves_load_exactly_and_store_in_every_mode)
{
    check_halves();
}

Test(conversions_without_f16c, halves_load_exactly_and_store_in_every_mode)
{
    check_halves();
}
