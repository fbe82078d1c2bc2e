/* The error and gamma functions. */
#include "exact.h"

#if BY_ELEMENT

INLINE real erfc_of_positive(real a)
{
    return MAP1(real, erfc_of_positive, a);
}

#else

/* erfc(a) = e^(-a^2) (1 - v) (1 + v P(v - 1/2)), where v = a / (a + c) maps all that does not
 * underflow into a short interval. */
LARGE real erfc_of_positive(real a)
{
    a = AT_MOST(a, K(PICK(10.1, 27.3)));
    real c = K(PICK(2, 4)), inverse = K(1) / (a + c), v = a * inverse;
    real w = v - K(0.5), square = a * a;
#if IS_DOUBLE
    real p = POLYNOMIAL(w, -0x1.73b66a07b8f56p+0, 0x1.ed6dbb19179cap+0, -0x1.277cb9afe1636p+1,
                        0x1.3a0ea844f2ad8p+1, -0x1.21528e52d642ap+1, 0x1.bc8a8801c5cbbp+0,
                        -0x1.075d6a7119eddp+0, 0x1.7abb3ef2135d6p-2, 0x1.5d407f7a021dap-5,
                        -0x1.41edefe6bbc95p-3, 0x1.4d6761829e35dp-4, 0x1.2b36f17008d5cp-6,
                        -0x1.68390ad20c693p-5, 0x1.5dcfb22304e18p-7, 0x1.1897292c7bd03p-6,
                        -0x1.614a1aa08d5efp-7, -0x1.995feafa0a285p-8, 0x1.bd6f96d6bde7cp-8,
                        0x1.64984646a11dfp-9, -0x1.7d13358c5742fp-9, -0x1.7f355924b2c5ep-10);
#else
    real p = POLYNOMIAL(w, -0x1.f4f31cp-1f, 0x1.2a3f1ap-1f, -0x1.8229d8p-5f, -0x1.93e11ap-3f,
                        0x1.9c8764p-5f, 0x1.aeba8p-4f, -0x1.f92ea6p-7f, -0x1.f9060ep-5f,
                        -0x1.a3c39cp-7f);
#endif
    p = mad(v, p, K(1)) * (c * inverse);
    return exp(-square) * mad(-product_error(a, a, square), p, p);
}

#endif

BUILTIN real erfc(real x)
{
    real tail = erfc_of_positive(fabs(x));
    return x < K(0) ? K(2) - tail : tail;
}

BUILTIN real erf(real x)
{
    real z = x * x;
    /* erf(x) / x, for z up to 1 */
#if IS_DOUBLE
    real near =
        x * POLYNOMIAL(z, 0x1.20dd750429b6dp+0, -0x1.812746b0379c2p-2, 0x1.ce2f21a041016p-4,
                       -0x1.b82ce3120627dp-6, 0x1.565bccfa9a214p-8, -0x1.c02db072e8c99p-11,
                       0x1.f9a2bf7322fb8p-14, -0x1.f4ca948fc352dp-17, 0x1.b9827ad652abfp-20,
                       -0x1.5c16e1ff37386p-23, 0x1.d7848f21f8f3ap-27, -0x1.acdff456e7a5ap-31);
#else
    real near = x * POLYNOMIAL(z, 0x1.20dd74p+0f, -0x1.812688p-2f, 0x1.ce0bbp-4f, -0x1.b5be2ap-6f,
                               0x1.42c02ep-8f, -0x1.28c11ap-11f);
#endif
    if (!ANY(z > K(1)))
        return near;
    /* The limit, where the result is already 1, spares the processor slow denormals. */
    return z > K(1) ? copysign(K(1) - erfc_of_positive(fmin(fabs(x), K(6))), x) : near;
}

INLINE intn sign_of_gamma(real x)
{
    real below = floor(x), half_below = below * K(0.5);
    real sign = x < K(0) && floor(half_below) != half_below ? K(-1) : K(1);
    return CAST(intn, x <= K(0) && below == x ? K(0) : sign);
}

#if WIDTH == 1 && IS_DOUBLE

/* Both gamma functions come from log|gamma(x)| as a sum of two doubles. */
#include "exponential.h"
#include "logarithm.h"
#include "wide.h"

/* Returns a + b, and adds what rounding loses to *low. */
INLINE double wide_add(double a, double b, private double *low)
{
    double sum = a + b, b_part = sum - a;
    *low += (a - (sum - b_part)) + (b - b_part);
    return sum;
}

enum { STIRLING_START = 10 };

/* From -1/2 to STIRLING_START, gamma(a) is gamma(2 + t) times or over a product, with |t| <= 1/2.
 */
INLINE double lgamma_by_recurrence(double a, private double *low)
{
    double n = rint(a), t = a - n;
    double product = n == 0 ? fabs(mad(a, a, a)) : n == 1 ? a : 1;
#pragma unroll
    for (int i = 2; i < STIRLING_START; i++)
        product *= i < n ? t + i : 1;
    double sign = n < 2 ? -1 : 1, high = sign * wide_log(product, low);

    /* lgamma(2 + t) / t */
    double slope = POLYNOMIAL(
        t, 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a557616p-4, 0x1.51322ac7d8009p-6,
        -0x1.e404fc21888bp-8, 0x1.7add6eae5592bp-9, -0x1.38ac5c309c2fcp-10, 0x1.0b36af367efd1p-11,
        -0x1.d3fd4943dda7p-13, 0x1.a127dc283aeb9p-14, -0x1.78defd9cb1fadp-15, 0x1.5806f51e0d5cfp-16,
        -0x1.3ca9411a7bc32p-17, 0x1.263ea722ac744p-18, -0x1.131ce475aee92p-19, 0x1.ee17926a9d4p-21,
        -0x1.c306d0042e717p-22, 0x1.2b07078f07544p-22, -0x1.33b538a86ebbfp-23);
    double rise = t * slope;
    *low = mad(sign, *low, product_error(t, slope, rise));
    return wide_add(high, rise, low);
}

/* (a - 1/2) (log(a) - 1) + (log(2 pi) - 1) / 2 + P(1 / a^2) / a */
INLINE double lgamma_by_stirling(double a, private double *low)
{
    const double offset = 0x1.acfe390c97d69p-2, offset_low = 0x1.3494bc9001442p-56;
    double factor = wide_log(a, low) - 1, high = (a - 0.5) * factor;
    *low = mad(a - 0.5, *low, product_error(a - 0.5, factor, high)) + offset_low;

    double inverse = 1 / a, z = inverse * inverse;
    double series =
        POLYNOMIAL(z, 0x1.5555555555554p-4, -0x1.6c16c16bfb472p-9, 0x1.a01a0045f01fap-11,
                   -0x1.3811acc71fcb3p-11, 0x1.b81bf886c5dfep-11, -0x1.c4b9a1a1b9de1p-10);
    return wide_add(high, wide_add(offset, series * inverse, low), low);
}

/* *low means nothing unless the result is finite. */
INLINE double wide_lgamma(double x, private double *low)
{
    bool reflects = x < -0.5;
    double a = reflects ? -x : x;
    double high = a < STIRLING_START ? lgamma_by_recurrence(a, low) : lgamma_by_stirling(a, low);
    if (!reflects)
        return high;

    /* gamma(a) gamma(-a) = -pi / (a sin(pi a)) */
    double sine_low, sine_high = wide_log(fabs(sinpi(a)) * a * M_1_PI, &sine_low);
    *low = -*low - sine_low;
    return floor(a) == a ? INFINITY : wide_add(-high, -sine_high, low);
}

LARGE double large_tgamma(double x)
{
    double low, high = wide_lgamma(x, &low), size = wide_exp(high, low);
    return x == 0 ? copysign(size, x) : sign_of_gamma(x) == 0 ? NAN : sign_of_gamma(x) * size;
}

LARGE double large_lgamma(double x)
{
    double low, high = wide_lgamma(x, &low);
    return high < INFINITY ? high + low : high;
}

#elif WIDTH == 1

static OUT_OF_LINE double large_tgamma(double x);
static OUT_OF_LINE double large_lgamma(double x);

#endif

#if WIDTH == 1

BUILTIN real tgamma(real x)
{
    return large_tgamma(x);
}

BUILTIN real lgamma(real x)
{
    return large_lgamma(x);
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
