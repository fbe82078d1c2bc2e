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
UNARY(lgamma, 2, 16, 40)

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
