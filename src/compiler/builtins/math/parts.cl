/* Taking numbers apart: into exponent and mantissa, or into whole part and fraction. */
#include "exact.h"

INLINE real split_exponent(real x, private intn *exponent)
{
    ireal denormal = fabs(x) < REAL_MIN, ordinary = x != K(0) && fabs(x) < K(INFINITY);
    ureal bits = AS(ureal, denormal ? x * K(0x1p54) : x);
    ireal e = AS(ireal, (bits & ~SIGN_BIT) >> MANTISSA_BITS) - (EXPONENT_BIAS - 1);
    *exponent = CAST(intn, ordinary ? (denormal ? e - 54 : e) : (ireal)0);
    return ordinary ? AS(real, (bits & (SIGN_BIT | MANTISSA_MASK)) | AS(ureal, K(0.5))) : x;
}

/* Three factors span all numbers. The most extreme comes last, so if an earlier product rounds, the
 * result is 0 or infinite. */
BUILTIN real ldexp(real x, intn n)
{
    intn last = clamp(n, 1 - EXPONENT_BIAS, EXPONENT_BIAS);
    intn middle = clamp(n - last, 1 - EXPONENT_BIAS, EXPONENT_BIAS);
    intn first = clamp(n - last - middle, 1 - EXPONENT_BIAS, EXPONENT_BIAS);
    return times_two_to(times_two_to(times_two_to(x, first), middle), last);
}

#if WIDTH > 1
BUILTIN real ldexp(real x, int n)
{
    return ldexp(x, (intn)n);
}
#endif

BUILTIN intn ilogb(real x)
{
    intn e;
    split_exponent(x, &e);
    e = CAST(intn, x == K(0)) ? (intn)FP_ILOGB0 : e - 1;
    e = CAST(intn, fabs(x) == K(INFINITY)) ? (intn)INT_MAX : e;
    return CAST(intn, x != x) ? (intn)FP_ILOGBNAN : e;
}

BUILTIN real logb(real x)
{
    intn e;
    split_exponent(x, &e);
    real result = x == K(0) ? K(-INFINITY) : CAST(real, e - 1);
    return fabs(x) < K(INFINITY) ? result : x * x;
}

/* With exactly a half, the sum for the number just below it would round up to 1. */
BUILTIN real round(real x)
{
    return trunc(x + copysign(K(PICK(0x1.fffffep-2, 0x1.fffffffffffffp-2)), x));
}

INLINE real fraction_above(real x, real below)
{
    real fraction = x - below;
    fraction = AT_MOST(fraction, K(PICK(0x1.fffffep-1, 0x1.fffffffffffffp-1)));
    return x == K(0) || fabs(x) == K(INFINITY) ? copysign(K(0), x) : fraction;
}

#define WITH_POINTER(space, ...)                                                                   \
    BUILTIN real frexp(real x, space intn *exponent)                                               \
    {                                                                                              \
        intn e;                                                                                    \
        real mantissa = split_exponent(x, &e);                                                     \
        *exponent = e;                                                                             \
        return mantissa;                                                                           \
    }                                                                                              \
    BUILTIN real fract(real x, space real *whole)                                                  \
    {                                                                                              \
        return fraction_above(x, *whole = floor(x));                                               \
    }                                                                                              \
    BUILTIN real modf(real x, space real *whole)                                                   \
    {                                                                                              \
        real fraction = x - (*whole = trunc(x));                                                   \
        return copysign(fabs(x) == K(INFINITY) ? K(0) : fraction, x);                              \
    }
FOR_EACH_WRITABLE_SPACE(WITH_POINTER)
