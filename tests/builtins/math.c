/* Every math function against libm, within the specification's limit. */
#include "accuracy.h"

#include <limits.h>

CL_SUITE(math);
OLD_PROCESSOR_SUITE(math_without_fma);

/* Each function is checked as a scalar on this processor, and at one vector width on the oldest. */
#define MATH(name, width, text, exact, ...)                                                        \
    static long double exact_##name(long double x, long double y)                                  \
    {                                                                                              \
        (void)y;                                                                                   \
        return exact;                                                                              \
    }                                                                                              \
    static const struct function function_##name = {text, exact_##name, .ulps = __VA_ARGS__};      \
    Test(math, name##_is_within_its_limit)                                                         \
    {                                                                                              \
        check_half(&function_##name);                                                              \
        check_float(&function_##name, 1);                                                          \
        check_double(&function_##name, 1);                                                         \
    }                                                                                              \
    Test(math_without_fma, name##_is_within_its_limit)                                             \
    {                                                                                              \
        check_float(&function_##name, width);                                                      \
        check_double(&function_##name, BT_MIN(width, 3));                                          \
    }
#define UNARY(name, width, ...) MATH(name, width, #name "(x)", name##l(x), __VA_ARGS__)
#define BINARY(name, width, ...)                                                                   \
    MATH(name, width, #name "(x, y)", name##l(x, y), __VA_ARGS__, .y = REAL_Y)

/* ---- References that libm lacks ---- */

static long double sin_of_half_turns(long double x)
{
    long double whole = rintl(x), sine = sinl(M_PIl * (x - whole));
    if (x == whole && isfinite(x))
        return copysignl(0, x);
    return fmodl(whole, 2) != 0 ? -sine : sine;
}

static long double cos_of_half_turns(long double x)
{
    long double cosine = sin_of_half_turns(0.5L - fabsl(remainderl(x, 2)));
    return cosine == 0 ? 0 : cosine;
}

static long double positive_power(long double x, long double y)
{
    bool undefined = x < 0 || isnan(x) || isnan(y) || isnan(y * logl(x));
    return undefined ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, long double n)
{
    bool odd = fmodl(n, 2) != 0;
    if (n == 0 || (x < 0 && !odd))
        return NAN;
    /* Taking out the exponent keeps the rounding of 1 / n from being magnified. */
    long double whole = isnormal(x) ? truncl(logbl(x) / n) : 0;
    long double magnitude = ldexpl(powl(ldexpl(fabsl(x), -(int)(whole * n)), 1 / n), (int)whole);
    return odd ? copysignl(magnitude, x) : magnitude;
}

static long double mantissa(long double x)
{
    int exponent;
    return frexpl(x, &exponent);
}

static long double exponent_of(long double x)
{
    return x == 0 || !isfinite(x) ? 0 : logbl(x) + 1;
}

static long double low_quotient(long double x, long double y)
{
    if (isnan(remainderl(x, y)))
        return 0;
    long double rest = fmodl(fabsl(x), 128 * fabsl(y));
    long double bits = fmodl(rintl((rest - remainderl(rest, y)) / fabsl(y)), 128);
    return (x < 0) != (y < 0) ? -bits : bits;
}

/* ---- The functions ---- */

UNARY(exp, 16, 3, 750)
UNARY(exp2, 2, 3, 160)
UNARY(exp10, 3, 3, 50)
UNARY(expm1, 4, 3, 90)
UNARY(sinh, 2, 4, 720)
UNARY(cosh, 2, 4, 90)
UNARY(tanh, 4, 5, 10)

UNARY(log, 8, 3, 10)
UNARY(log2, 2, 3, 10)
UNARY(log10, 3, 3, 10)
UNARY(log1p, 2, 2, 10)
UNARY(asinh, 2, 4, 10)
UNARY(acosh, 2, 4, 10)
UNARY(atanh, 2, 5, 1)

BINARY(pow, 4, 16, 100)
MATH(powr, 2, "powr(x, y)", positive_power(x, y), 16, 100, REAL_Y)
MATH(pown, 2, "pown(x, y)", powl(x, y), 16, 10, INTEGER_Y)
MATH(rootn, 2, "rootn(x, y)", root(x, y), 16, 10, INTEGER_Y)
UNARY(cbrt, 2, 2, 100)
MATH(rsqrt, 4, "rsqrt(x)", 1 / sqrtl(x), 2, 4)
BINARY(hypot, 2, 4, 10)

UNARY(sin, 4, 4, 1e5)
UNARY(cos, 3, 4, 1e7)
UNARY(tan, 2, 5, 100)
MATH(sincos, 2, "sincos(x, &r), r", cosl(x), 4, 10)
MATH(sinpi, 2, "sinpi(x)", sin_of_half_turns(x), 4, 10)
MATH(cospi, 2, "cospi(x)", cos_of_half_turns(x), 4, 10)
MATH(tanpi, 2, "tanpi(x)", sin_of_half_turns(x) / cos_of_half_turns(x), 6, 10)

UNARY(asin, 2, 4, 1)
UNARY(acos, 2, 4, 1)
UNARY(atan, 2, 5, 10)
BINARY(atan2, 2, 6, 10)
MATH(asinpi, 2, "asinpi(x)", asinl(x) / M_PIl, 5, 1)
MATH(acospi, 2, "acospi(x)", acosl(x) / M_PIl, 5, 1)
MATH(atanpi, 2, "atanpi(x)", atanl(x) / M_PIl, 5, 10)
MATH(atan2pi, 2, "atan2pi(x, y)", atan2l(x, y) / M_PIl, 6, 10, REAL_Y)

UNARY(erf, 4, 16, 6)
UNARY(erfc, 2, 16, 28)
UNARY(tgamma, 2, 16, 40)
UNARY(lgamma, 2, 6, 40, .has_negative_zeros = true)

BINARY(fmod, 4, 0, 100)
BINARY(remainder, 2, 0, 100)
MATH(remquo, 2, "remquo(x, y, &n), convert_R(n)", low_quotient(x, y), 0, 100, REAL_Y, true)
MATH(ldexp, 3, "ldexp(x, y)", ldexpl(x, (int)fmaxl(fminl(y, 5000), -5000)), 0, 10, INTEGER_Y)
MATH(frexp, 2, "frexp(x, &n)", mantissa(x), 0, 10)
MATH(frexp_exponent, 2, "frexp(x, &n), convert_R(n)", exponent_of(x), 0, 10)
UNARY(logb, 2, 0, 10)
MATH(ilogb, 2, "convert_R(ilogb(x))", isnan(x) ? INT_MAX : ilogbl(x), 0, 10)
MATH(modf, 2, "modf(x, &r)", modfl(x, &y), 0, 10)
MATH(fmin, 2, "fmin(x, y)", fminl(x, y), 0, 10, REAL_Y, true)
MATH(fmax, 2, "fmax(x, y)", fmaxl(x, y), 0, 10, REAL_Y, true)
UNARY(round, 2, 0, 10)

/* ---- Arguments that samples would miss ---- */

#define ON_BOTH_PROCESSORS(name)                                                                   \
    static void name(void);                                                                        \
    Test(math, name)                                                                               \
    {                                                                                              \
        name();                                                                                    \
    }                                                                                              \
    Test(math_without_fma, name)                                                                   \
    {                                                                                              \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)

enum { COUNT = 32 * 1024 };
static double xs[COUNT], ys[COUNT];

/* From 1 to 2, with either sign. */
static double random_mantissa(uint64_t *state)
{
    uint64_t bits = next_random(state);
    return (1 + (bits >> 12) * 0x1p-52) * (bits & 1 ? -1 : 1);
}

ON_BOTH_PROCESSORS(huge_angles_are_reduced_accurately)
{
    /* The double and the float that are nearest to a multiple of pi/2, and other close ones. */
    static const double hard[] = {6381956970095103 * 0x1p797, 16367173 * 0x1p72,
                                  0x1.b951f1572eba5p+23,      0x1.504cac51f1eafp+131,
                                  0x1.e009c53148be1p+991,     0x1.4c96c11134d36p+577,
                                  0x1.cfe482285f8edp+860};
    uint64_t state = 2;
    for (size_t i = 0; i < COUNT; i++)
        xs[i] = i < 4 * BT_COUNT(hard)
                    ? hard[i / 4] * (double[]){1, -1, 2, 0.5}[i % 4]
                    : ldexp(random_mantissa(&state), 17 + i % (i < COUNT / 2 ? 1007 : 111));
    check_at(&function_sin, COUNT, xs, NULL);
    check_at(&function_cos, COUNT, xs, NULL);
    check_at(&function_tan, COUNT, xs, NULL);
}

ON_BOTH_PROCESSORS(remainders_are_exact_for_quotients_of_every_size)
{
    static const struct {
        int least, span, quotient_bits;
    } ranges[] = {{-1074, 2098, 2098}, {-149, 277, 277}, {-1074, 60, 110},
                  {-20, 40, 60},       {-149, 30, 30},   {990, 34, 30}};
    uint64_t state = 3;
    for (size_t i = 0; i < COUNT; i++) {
        size_t r = i * BT_COUNT(ranges) / COUNT;
        int exponent = ranges[r].least + (int)(next_random(&state) % ranges[r].span);
        int bits = next_random(&state) % ranges[r].quotient_bits;
        ys[i] = ldexp(random_mantissa(&state), exponent);
        xs[i] = ldexp(random_mantissa(&state), BT_MIN(exponent + bits, 1023));
        if (i % 2 && bits < 60) /* all but a multiple */
            xs[i] = rint(xs[i] / ys[i]) * ys[i];
    }
    check_at(&function_fmod, COUNT, xs, ys);
    check_at(&function_remainder, COUNT, xs, ys);
    check_at(&function_remquo, COUNT, xs, ys);
}

/* That takes in the poles, the zeros of lgamma, overflow, and results that are denormal. */
ON_BOTH_PROCESSORS(gamma_is_accurate_around_every_integer)
{
    uint64_t state = 4;
    for (int i = 0; i < COUNT; i++) {
        int whole = i % 2 ? i / 2 % 371 - 195 : i / 2 % 25 - 12;
        int closeness = next_random(&state) % (i % 4 < 2 ? 3 : 60);
        xs[i] = whole + ldexp(random_mantissa(&state), -2 - closeness);
    }
    check_at(&function_tgamma, COUNT, xs, NULL);
    check_at(&function_lgamma, COUNT, xs, NULL);
}

ON_BOTH_PROCESSORS(factorials_that_fit_are_exact)
{
    struct function exact = function_tgamma;
    exact.ulps = 0;
    for (int i = 0; i < 23; i++)
        xs[i] = i + 1;
    check_at(&exact, 23, xs, NULL);
}
