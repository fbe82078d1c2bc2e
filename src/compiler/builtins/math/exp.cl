/* The exponentials and the hyperbolic functions. Arguments are first clamped to where the result
 * has just underflowed or overflowed. */
#include "exponential.h"
#include "quotient.h"

INLINE real limit(real x, real low, real high)
{
    x = AT_LEAST(x, low);
    return AT_MOST(x, high);
}

#if !IS_DOUBLE
/* 2^(x factor) = 2^r 2^k, with k held to where 2^k is normal. The GPU clamps to [0, 1] for nothing,
 * so k is found on that scale. The tag's low bits end up as its biased exponent. */
INLINE real exp_on_gpu(real x, double factor)
{
    const float span = 252, tag = 0x1.8p23f;
    real share = fmin(fmax(fma(x, K(factor / span), K(0.5)), 0), 1);
    real tagged = fma(share, K(span), K(tag + 1)), minus_k = K(tag + 127) - tagged;
    real r = fma(x, K(factor - (float)factor), fma(x, K(factor), minus_k));
    return MAP1(real, __bt_gpu_ex2_ftz, r) * AS(real, AS(ureal, tagged) << MANTISSA_BITS);
}
#endif

BUILTIN real exp(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu())
        return __bt_relaxed_math() ? native_exp(x) : exp_on_gpu(x, M_LOG2E);
#endif
    real tagged_k, r = reduce_by_ln2(limit(x, K(PICK(-105, -746)), K(PICK(89, 710))), &tagged_k);
    return scale(exp_near_zero(r), tagged_k);
}

BUILTIN real exp2(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu())
        return MAP1(real, __bt_gpu_ex2, x);
#endif
    x = limit(x, K(PICK(-151, -1076)), K(PICK(129, 1025)));
    real tagged_k = x + TAG;
    return scale(exp_near_zero((x - (tagged_k - TAG)) * K(M_LN2)), tagged_k);
}

BUILTIN real exp10(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu())
        return exp_on_gpu(x, M_LN10 / M_LN2);
#endif
    x = limit(x, K(PICK(-46, -324)), K(PICK(39, 309)));
    real tagged_k = mad(x, K(M_LN10 / M_LN2), TAG), k = tagged_k - TAG;
    real r = mad(k, -LOG10_2_LOW, mad(k, -LOG10_2_HIGH, x));
    return scale(exp_near_zero(r * K(M_LN10)), tagged_k);
}

INLINE real expm1_near_zero(real r)
{
    return mad(exp_curve(r), r * r, r);
}

BUILTIN real expm1(real x)
{
    real tagged_k, r = reduce_by_ln2(limit(x, K(-40), K(PICK(89, 710))), &tagged_k);
    real h = scale(K(0.5), tagged_k); /* 2^k itself may overflow where the result does not */
    real result = K(2) * mad(h, expm1_near_zero(r), h - K(0.5));
    return fabs(x) < K(0x1p-60) ? x : result;
}

/* e^|x| / 2, which is finite for somewhat longer than e^|x|. */
INLINE real halved_exp(real x)
{
    real a = fabs(x), tagged_k, r = reduce_by_ln2(AT_MOST(a, K(PICK(90, 711))), &tagged_k);
    return scale(exp_near_zero(r), tagged_k - K(1));
}

BUILTIN real cosh(real x)
{
    real h = halved_exp(x);
    return h + small_quotient(K(0.25), h);
}

BUILTIN real sinh(real x)
{
    real z = x * x, h = halved_exp(x);
    /* (sinh(x) / x - 1) / z, for z up to 1 */
#if IS_DOUBLE
    real curve = POLYNOMIAL(z, 0x1.5555555555556p-3, 0x1.11111111110a1p-7, 0x1.a01a01a0291fcp-13,
                            0x1.71de3a45f71c7p-19, 0x1.ae64676690605p-26, 0x1.611a3a1df7809p-33,
                            0x1.b4cf795540da3p-41);
#else
    real curve = POLYNOMIAL(z, 0x1.55559ap-3f, 0x1.10f6ep-7f, 0x1.ab5856p-13f);
#endif
    return z < K(1) ? mad(x, z * curve, x) : copysign(h - small_quotient(K(0.25), h), x);
}

BUILTIN real tanh(real x)
{
    real a = fabs(x), tagged_k, r = reduce_by_ln2(K(2) * AT_MOST(a, K(20)), &tagged_k);
    real power = AS(real, (AS(ureal, tagged_k) - EXPONENT_BIAS) << MANTISSA_BITS);
    real t = mad(power, expm1_near_zero(r), power - K(1));
    return copysign(quotient(t, t + K(2)), x);
}
