/* The steps of e^x = 2^k e^r, where k is an integer and |r| <= ln(2) / 2. */

/* The first part of each has so many trailing zeros that its product with an exponent is exact. */
#define LN2_HIGH K(PICK(0x1.62e4p-1f, 0x1.62e42fefa4p-1))
#define LN2_LOW K(PICK(0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43))
#define LOG10_2_HIGH K(PICK(0x1.344p-2f, 0x1.34413509f8p-2))
#define LOG10_2_LOW K(PICK(0x1.3509f8p-18f, -0x1.80433b83b532ap-44))

/* A "tagged" k is k + TAG: an integer, with k and two exponent biases in its low bits. */
#define TAG K(ROUNDER + 2 * EXPONENT_BIAS)

/* x 2^k. Two factors reach every result, from the least denormal to infinity. */
INLINE real scale(real x, real tagged_k)
{
    ureal bits = AS(ureal, tagged_k);
    ureal first = bits >> 1 << MANTISSA_BITS, second = (bits << MANTISSA_BITS) - first;
    return x * AS(real, first) * AS(real, second);
}

/* (e^r - 1 - r) / r^2 */
INLINE real exp_curve(real r)
{
#if IS_DOUBLE
    return POLYNOMIAL(r, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555553fp-5, 0x1.111111110f6cdp-7,
                      0x1.6c16c16c1f0a9p-10, 0x1.a01a01afd9ddp-13, 0x1.a01a017bbb7a1p-16,
                      0x1.71ddf86dde7bbp-19, 0x1.27e53639f6cb8p-22, 0x1.af5e953ff3f22p-26,
                      0x1.1ee8833b8fd56p-29);
#else
    return POLYNOMIAL(r, 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.12279cp-7f,
                      0x1.6bec12p-10f);
#endif
}

INLINE real exp_near_zero(real r)
{
    return mad(mad(exp_curve(r), r, K(1)), r, K(1));
}

/* Returns r. */
INLINE real reduce_by_ln2(real x, private real *tagged_k)
{
    *tagged_k = mad(x, K(M_LOG2E), TAG);
    real k = *tagged_k - TAG;
    return mad(k, -LN2_LOW, mad(k, -LN2_HIGH, x));
}
