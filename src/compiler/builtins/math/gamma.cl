/* The gamma functions. A CPU takes those of floats from doubles, at which most GPUs are slow. */
#include "exact.h"

INLINE intn sign_of_gamma(real x)
{
    real below = floor(x), half_below = below * K(0.5);
    real sign = x < K(0) && floor(half_below) != half_below ? K(-1) : K(1);
    return CAST(intn, x <= K(0) && below == x ? K(0) : sign);
}

#if WIDTH == 1

#include "exponential.h"
#include "logarithm.h"
#include "quotient.h"
#include "wide.h"

/* ---- log|gamma(x)| as a sum of two numbers ---- */

/* Returns a + b, and adds what rounding loses to *low. */
INLINE real wide_add(real a, real b, private real *low)
{
    real sum = a + b, b_part = sum - a;
    *low += (a - (sum - b_part)) + (b - b_part);
    return sum;
}

#define STIRLING_START PICK(8, 10)

/* From -1/2 to STIRLING_START, gamma(n + t) is gamma(2 + t) times or over this. */
INLINE real recurrence_product(real a)
{
    real n = rint(a), t = a - n, product = n == 0 ? fabs(mad(a, a, a)) : n == 1 ? a : 1;
#pragma unroll
    for (int i = 2; i < STIRLING_START; i++)
        product *= i < n ? t + i : 1;
    return product;
}

/* These two take the product's logarithm, or a's, with its low part in *low. */

INLINE real lgamma_by_recurrence(real a, real logarithm, private real *low)
{
    real n = rint(a), t = a - n, sign = n < 2 ? -1 : 1;
    /* lgamma(2 + t) / t */
#if IS_DOUBLE
    real slope = POLYNOMIAL(
        t, 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a557616p-4, 0x1.51322ac7d8009p-6,
        -0x1.e404fc21888bp-8, 0x1.7add6eae5592bp-9, -0x1.38ac5c309c2fcp-10, 0x1.0b36af367efd1p-11,
        -0x1.d3fd4943dda7p-13, 0x1.a127dc283aeb9p-14, -0x1.78defd9cb1fadp-15, 0x1.5806f51e0d5cfp-16,
        -0x1.3ca9411a7bc32p-17, 0x1.263ea722ac744p-18, -0x1.131ce475aee92p-19, 0x1.ee17926a9d4p-21,
        -0x1.c306d0042e717p-22, 0x1.2b07078f07544p-22, -0x1.33b538a86ebbfp-23);
#else
    real slope = POLYNOMIAL(t, 0x1.b0ee6p-2f, 0x1.4a34ccp-2f, -0x1.13dffcp-4f, 0x1.5131dcp-6f,
                            -0x1.e40f2ep-8f, 0x1.7b0674p-9f, -0x1.36e462p-10f, 0x1.06f05ep-11f,
                            -0x1.09f034p-12f, 0x1.009e22p-13f);
#endif
    real rise = t * slope;
    *low = mad(sign, *low, product_error(t, slope, rise));
    return wide_add(sign * logarithm, rise, low);
}

/* (a - 1/2) (log(a) - 1) + (log(2 pi) - 1) / 2 + P(1 / a^2) / a */
INLINE real lgamma_by_stirling(real a, real logarithm, private real *low)
{
    const real offset = 0x1.acfe390c97d69p-2;
    const real offset_low = 0x1.acfe390c97d69p-2 - offset + 0x1.3494bc9001442p-56;
    real factor = logarithm - 1, high = (a - K(0.5)) * factor;
    *low = mad(a - K(0.5), *low, product_error(a - K(0.5), factor, high)) + offset_low;

    real inverse = small_quotient(K(1), a), z = inverse * inverse;
#if IS_DOUBLE
    real series = POLYNOMIAL(z, 0x1.5555555555554p-4, -0x1.6c16c16bfb472p-9, 0x1.a01a0045f01fap-11,
                             -0x1.3811acc71fcb3p-11, 0x1.b81bf886c5dfep-11, -0x1.c4b9a1a1b9de1p-10);
#else
    real series = POLYNOMIAL(z, 0x1.55554ep-4f, -0x1.6acc94p-9f);
#endif
    return wide_add(high, wide_add(offset, series * inverse, low), low);
}

/* *low means nothing unless the result is finite. */
INLINE real wide_lgamma(real x, private real *low)
{
    bool reflects = x < K(-0.5);
    real a = reflects ? -x : x;
    real high = wide_log(a < STIRLING_START ? recurrence_product(a) : a, low);
    high =
        a < STIRLING_START ? lgamma_by_recurrence(a, high, low) : lgamma_by_stirling(a, high, low);
    if (!reflects)
        return high;

    /* gamma(a) gamma(-a) = -pi / (a sin(pi a)) */
    real sine_low, sine_high = wide_log(fabs(sinpi(a)) * a * K(M_1_PI), &sine_low);
    *low = -*low - sine_low;
    return floor(a) == a ? INFINITY : wide_add(-high, -sine_high, low);
}

LARGE real large_lgamma(real x)
{
    real low, high = wide_lgamma(x, &low);
    return high < INFINITY ? high + low : high;
}

/* ---- gamma(x) ---- */

INLINE real with_sign_of_gamma(real x, real size)
{
    return x == 0 ? copysign(size, x) : sign_of_gamma(x) == 0 ? NAN : sign_of_gamma(x) * size;
}

#if IS_DOUBLE

LARGE double large_tgamma(double x)
{
    double low, high = wide_lgamma(x, &low);
    return with_sign_of_gamma(x, wide_exp(high, low));
}

#else

static OUT_OF_LINE double large_lgamma(double x);
static OUT_OF_LINE double large_tgamma(double x);

/* high top (top - 1) ..., with `count` factors. A factorial is rounded only once. */
INLINE float times_falling(float high, float top, uint count)
{
    float low = 0, factor = top - count + 1;
    if (count & 1)
        high *= factor++;
#pragma unroll 1
    for (uint i = 0; i < count / 2; i++, factor += 2) {
        float pair = fma(factor, factor, factor), product = high * pair;
        low = fma(low, pair, product_error(high, pair, product));
        high = product;
    }
    return high < INFINITY ? high + low : high;
}

/* So few whole numbers lie between 0 and overflow that the recurrence alone will do. */
LARGE float large_tgamma(float x)
{
    enum { LOWEST = -46, HIGHEST = 36 };
    float a = AT_MOST(x, HIGHEST), factor = AT_LEAST(a, LOWEST - 0.25f), t = factor - rint(factor);
    int n = (int)rint(fmax(factor, LOWEST));
    uint count = abs(n - 2) % 64; /* the remainder shows that the loops need no poll */
    /* gamma(2 + t) */
    float size =
        POLYNOMIAL(t, 0x1p+0f, 0x1.b0ee68p-2f, 0x1.a5b95cp-2f, 0x1.4e1c56p-4f, 0x1.302d08p-4f,
                   -0x1.54edd2p-13f, 0x1.69a6d6p-7f, -0x1.bf24d6p-9f, 0x1.4b864ap-9f);
    if (n >= 2)
        return times_falling(size, factor - 1, count);

    float scale = n < -20 ? 0x1p-64f : 1, divisor = scale;
#pragma unroll 1
    for (uint i = 0; i < count; i++)
        divisor *= factor++;
    return with_sign_of_gamma(x, rough_quotient(size, fabs(divisor)) * scale);
}

#endif

BUILTIN real tgamma(real x)
{
    return __bt_is_gpu() ? large_tgamma(x) : (real)large_tgamma((double)x);
}

BUILTIN real lgamma(real x)
{
    return __bt_is_gpu() ? large_lgamma(x) : (real)large_lgamma((double)x);
}

#else

BUILTIN real tgamma(real x)
{
    return MAP1(real, tgamma, x);
}

BUILTIN real lgamma(real x)
{
    return MAP1(real, lgamma, x);
}

#endif

#define LGAMMA_R(space, ...)                                                                       \
    BUILTIN real lgamma_r(real x, space intn *sign)                                                \
    {                                                                                              \
        *sign = sign_of_gamma(x);                                                                  \
        return lgamma(x);                                                                          \
    }
FOR_EACH_WRITABLE_SPACE(LGAMMA_R)
