/* Powers and roots. Nearly all come from power(a, y, y_low) = a^(y + y_low) for a >= 0, which is a
 * NaN where y log(a) is. The logarithm needs about ten bits more than the result has. */
#include "exact.h"
#include "exponential.h"
#include "logarithm.h"
#include "quotient.h"

#if WIDTH == 1

#include "wide.h"

INLINE real wide_power(real a, real y, real y_low)
{
    real low, high = wide_log(a, &low), t = y * high;
    return wide_exp(t, mad(y_low, high, mad(y, low, product_error(y, high, t))));
}

#endif

#define POWER_OF(element, index, f, a, y, y_low) f(a element, y element, y_low element)

#if !IS_DOUBLE

/* Double precision has bits to spare, so y_low does not matter. f must be finite for any a. */
INLINE real power(real a, doublen y, doublen y_low)
{
    real e;
    doublen f = CAST(doublen, fmin(split_for_log(a, &e), K(1))), s = f / (2 + f), z = s * s;
    /* log2(1 + f) / s */
    doublen slope = POLYNOMIAL(z, 0x1.71547652bee71p+1, 0x1.ec709d124ee0ep-1, 0x1.2777803b1f495p-1,
                               0x1.a58d66cbfe34p-2, 0x1.5cea83d161c2bp-2);
    doublen t = y * mad(s, slope, CAST(doublen, with_log_edges(a, e, e)));

    t = AT_LEAST(t, (doublen)-160);
    t = AT_MOST(t, (doublen)160);
    const double tag = 0x1.8p52 + 1023;
    doublen tagged_k = t + tag, r = t - (tagged_k - tag);
    /* 2^r, for |r| up to 1/2 */
    doublen fraction = POLYNOMIAL(r, 1.0, 0x1.62e42ff0e109fp-1, 0x1.ebfbe0779be5bp-3,
                                  0x1.c6b08ac26fef5p-5, 0x1.3b29f38699ce4p-7, 0x1.5d8a83171d83p-10,
                                  0x1.445c9865932cbp-13, 0x1.fdea50b041b5ap-17);
    return CAST(real, fraction * AS(doublen, AS(ulongn, tagged_k) << 52));
}

#elif WIDTH == 1

LARGE double power(double a, double y, double y_low)
{
    return wide_power(a, y, y_low);
}

#else

INLINE real power(real a, real y, real y_low)
{
    return (real)(EACH(POWER_OF, power, a, y, y_low));
}

#endif

INLINE real plain_power(real a, real y)
{
#if !IS_DOUBLE
    if (__bt_relaxed_math())
        return exp2(y * log2(a));
    if (__bt_is_gpu()) /* most are slow at doubles */
        return (real)(EACH(POWER_OF, wide_power, a, y, K(0)));
#endif
    return power(a, CAST(doublen, y), (doublen)0);
}

INLINE real whole_power(real a, intn n)
{
#if !IS_DOUBLE
    if (__bt_is_gpu()) {
        intn rest = n > 1 << 24 || n < -(1 << 24) ? n & 0xff : 0; /* which a float would round */
        real y = CAST(real, n - rest), y_low = CAST(real, rest);
        return (real)(EACH(POWER_OF, wide_power, a, y, y_low));
    }
#endif
    return power(a, CAST(doublen, n), (doublen)0);
}

INLINE real root(real a, doublen n)
{
    doublen y = 1 / n, y_low = 0;
#if IS_DOUBLE
    real one = y * n;
    y_low = (1 - one - product_error(y, n, one)) * y;
#endif
    return power(a, y, y_low);
}

BUILTIN real powr(real x, real y)
{
    return plain_power(x, y);
}

BUILTIN real pow(real x, real y)
{
    real a = fabs(x), result = plain_power(a, y), half_y = y * K(0.5);
    result = y == K(0) || x == K(1) || (a == K(1) && fabs(y) == K(INFINITY)) ? K(1) : result;
    ireal whole = trunc(y) == y;
    result = whole && trunc(half_y) != half_y ? copysign(result, x) : result;
    result = !whole && x < K(0) && x > K(-INFINITY) ? K(NAN) : result;
    return y == K(2) ? x * x : result; /* which is all that is left, where y is that constant */
}

BUILTIN real pown(real x, intn n)
{
    real result = whole_power(fabs(x), n);
    result = CAST(ireal, n & 1) != 0 ? copysign(result, x) : result;
    return CAST(ireal, n) == 0 ? K(1) : CAST(ireal, n) == 2 ? x * x : result;
}

BUILTIN real rootn(real x, intn n)
{
    real result = root(fabs(x), CAST(doublen, n));
    result = CAST(ireal, n & 1) != 0 ? copysign(result, x) : x < K(0) ? K(NAN) : result;
    return CAST(ireal, n) == 0 ? K(NAN) : result;
}

#if IS_DOUBLE

/* With an estimate r of a^(-1/3), y = a r^2 and t = 1 - y r, the root is y (1 - t)^(-2/3). */
BUILTIN real cbrt(real x)
{
    ireal denormal = fabs(x) < REAL_MIN;
    ureal bits = AS(ureal, denormal ? fabs(x) * K(0x1p54) : fabs(x));
    ureal third = CAST(ureal, CAST(uintn, bits >> MANTISSA_BITS) / 3 - EXPONENT_BIAS / 3);
    real a = AS(real, bits - (3 * third << MANTISSA_BITS)); /* from 1 to 8 */
    real r = CAST(real, native_powr(CAST(floatn, a), (floatn)(-1.0f / 3)));
    real y = a * (r * r), t = K(1) - y * r - product_error(y, r, y * r);
    y = mad(y * t, mad(t, K(5.0 / 9), K(2.0 / 3)), y);
    y = AS(real, AS(ureal, y) + ((denormal ? third - 18 : third) << MANTISSA_BITS));
    return x != K(0) && fabs(x) < K(INFINITY) ? copysign(y, x) : x;
}

#else

/* One Newton step after the GPU's instructions, with a residual that must not underflow. */
INLINE real cube_root_on_gpu(real x)
{
    ireal is_tiny = fabs(x) < K(0x1p-90);
    real a = is_tiny ? fabs(x) * K(0x1p72) : fabs(x);
    real r = native_exp2(native_log2(a) * K(1.0 / 3)), square = r * r;
    real residual = fma(-product_error(r, r, square), r, fma(-square, r, a));
    r = fma(residual, native_recip(K(3) * square), r);
    return x == K(0) || a == K(INFINITY) ? x : copysign(is_tiny ? r * K(0x1p-24) : r, x);
}

BUILTIN real cbrt(real x)
{
    return __bt_is_gpu() ? cube_root_on_gpu(x) : copysign(root(fabs(x), (doublen)3), x);
}

#endif
