/* sin, cos and tan, and their kin for half turns. |x| = k pi/2 + r, where k is an integer and |r|
 * <= pi/4.
 *
 * Beyond REDUCIBLE, a float goes the way of a double, and a double is reduced in integers. */
#include "quotient.h"

#define REDUCIBLE K(PICK(0x1p17, 0x1p23))

#if WIDTH == 1
static OUT_OF_LINE real far_sin(real x);
static OUT_OF_LINE real far_cos(real x);
static OUT_OF_LINE real far_tan(real x);
#endif

/* Subtracts k pi/2 in parts, each product being exact or fused. */
INLINE real subtract_quadrants(real a, real k)
{
#if IS_DOUBLE
    real r = mad(k, -K(0x1.921fb548p+0), a);
    r = mad(k, -K(-0x1.de973dc8p-31), r);
    r = mad(k, -K(-0x1.9d9cceb8p-62), r);
    return mad(k, -K(-0x1.1fc8f8cbb5bf7p-93), r);
#else
    if (__bt_has_fma()) {
        real r = fma(k, -K(0x1.921fb6p+0f), a);
        r = fma(k, -K(-0x1.777a5cp-25f), r);
        return fma(k, -K(-0x1.ee59dap-50f), r);
    }
    doublen wide_k = CAST(doublen, k);
    return CAST(real, CAST(doublen, a) - wide_k * 0x1.921fb544p+0 - wide_k * 0x1.0b4611a626331p-34);
#endif
}

/* The reductions return r, and give a number whose low bits are k's. */

INLINE real reduce_radians(real x, private ureal *k)
{
    real a = fabs(x), tagged_k = mad(a, K(M_2_PI), K(ROUNDER));
    *k = AS(ureal, tagged_k);
    return subtract_quadrants(a, tagged_k - K(ROUNDER));
}

INLINE real reduce_half_turns(real x, private ureal *k)
{
    real a = fabs(x) - K(2) * floor(K(0.5) * fabs(x)), tagged_k = mad(a, K(2), K(ROUNDER));
    *k = AS(ureal, tagged_k);
    return mad(tagged_k - K(ROUNDER), K(-0.5), a) * K(M_PI);
}

INLINE real sin_near_zero(real r)
{
    real z = r * r;
    /* (sin(r) / r - 1) / z */
#if IS_DOUBLE
    return mad(r * z,
               POLYNOMIAL(z, -0x1.5555555555549p-3, 0x1.111111110f879p-7, -0x1.a01a019c11724p-13,
                          0x1.71de3577929bcp-19, -0x1.ae5e661ceebe5p-26, 0x1.5d92f80357609p-33),
               r);
#else
    return mad(r * z, POLYNOMIAL(z, -0x1.555544p-3f, 0x1.1106f6p-7f, -0x1.9929ecp-13f), r);
#endif
}

INLINE real cos_near_zero(real r)
{
    real z = r * r;
#if IS_DOUBLE
    return POLYNOMIAL(z, 1.0, -0.5, 0x1.555555555554cp-5, -0x1.6c16c16c1517cp-10,
                      0x1.a01a019cb19cdp-16, -0x1.27e4f809d7a8dp-22, 0x1.1ee9ebd766123p-29,
                      -0x1.8fae92da32f9ep-37);
#else
    return POLYNOMIAL(z, 1.0f, -0.5f, 0x1.55554ap-5f, -0x1.6c0c1cp-10f, 0x1.99e158p-16f);
#endif
}

/* Negates x where the top bit of `signs` is set. */
INLINE real flip(real x, ureal signs)
{
    return AS(real, AS(ureal, x) ^ (signs & SIGN_BIT));
}

/* sin(k pi/2 + r). A program that takes both sine and cosine shares all but this last step. */
INLINE real sine(real r, ureal k)
{
    real s = sin_near_zero(r), c = cos_near_zero(r);
    return flip((k & 1) != 0 ? c : s, k << PICK(30, 62));
}

INLINE real tangent(real r, ureal k)
{
    real s = sin_near_zero(r), c = cos_near_zero(r);
    return quotient((k & 1) != 0 ? -c : s, (k & 1) != 0 ? s : c);
}

#if WIDTH == 1 && IS_DOUBLE

/* floor(2^1216 * 2/pi), high word first. The first word is thus the integer part of 2/pi. */
static constant ulong two_over_pi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/* The upper word of the pair, once that is shifted left by less than 64. */
INLINE ulong shift_pair(ulong high, ulong low, uint shift)
{
    return high << shift | low >> 1 >> (63 - shift);
}

/* Payne and Hanek's reduction. a is an integer of 53 bits times a power of two, so the early bits
 * of 2/pi only add whole turns. The next 192 are enough: no double is within 2^-62 quadrants of a
 * multiple of pi/2. */
INLINE double reduce_huge(double a, private ulong *k)
{
    ulong mantissa = (AS(ulong, a) & MANTISSA_MASK) | 1ul << MANTISSA_BITS;
    /* The limit keeps any argument within the table. */
    uint skipped = max((uint)(AS(ulong, a) >> MANTISSA_BITS) & 2047, 1013u) - 1013;
    constant ulong *words = two_over_pi + skipped / 64;
    uint shift = skipped % 64;

    /* The fraction of a turn, in 128 bits. */
    ulong carried = mul_hi(mantissa, shift_pair(words[2], words[3], shift));
    ulong middle = shift_pair(words[1], words[2], shift), low = mantissa * middle + carried;
    ulong high = mantissa * shift_pair(words[0], words[1], shift) + mul_hi(mantissa, middle) +
                 (low < carried);

    /* The distance to the nearest quadrant. A complement is as good as a negation here. */
    ulong past_half = -(high >> 61 & 1);
    *k = (high >> 62) - past_half;
    high = shift_pair(high, low, 2) ^ past_half;
    low = low << 2 ^ past_half;

    const ulong quarter_pi = 0xc90fdaa22168c235; /* times 2^64 */
    uint zeros = clz(high | 1);
    double r = (long)(mul_hi(shift_pair(high, low, zeros), quarter_pi) >> 1);
    return r * AS(double,
                  (ulong)(EXPONENT_BIAS - 62 - zeros) << MANTISSA_BITS | (past_half & SIGN_BIT));
}

INLINE double reduce_any(double x, private ulong *k)
{
    double a = fabs(x);
    return a > REDUCIBLE && a < INFINITY ? reduce_huge(a, k) : reduce_radians(a, k);
}

/* These call nothing, so that a GPU needs no stack for them. */
#define FAR(type, name, result)                                                                    \
    static OUT_OF_LINE type far_##name(type x)                                                     \
    {                                                                                              \
        ulong k;                                                                                   \
        double r = reduce_any((double)x, &k);                                                      \
        return result;                                                                             \
    }
#define ALL_FAR(type)                                                                              \
    FAR(type, sin, flip(sine(r, k), AS(ulong, (double)x)))                                         \
    FAR(type, cos, sine(r, k + 1))                                                                 \
    FAR(type, tan, flip(tangent(r, k), AS(ulong, (double)x)))
ALL_FAR(float)
ALL_FAR(double)

#endif

#define OR_FAR(name, x, near)                                                                      \
    (UNLIKELY(ANY(fabs(x) > REDUCIBLE)) ? (fabs(x) > REDUCIBLE ? MAP1(real, far_##name, x) : near) \
                                        : near)

BUILTIN real sin(real x)
{
#if !IS_DOUBLE
    if (__bt_relaxed_math())
        return native_sin(x);
#endif
    ureal k;
    real r = reduce_radians(x, &k), near = flip(sine(r, k), AS(ureal, x));
    return OR_FAR(sin, x, near);
}

BUILTIN real cos(real x)
{
#if !IS_DOUBLE
    if (__bt_relaxed_math())
        return native_cos(x);
#endif
    ureal k;
    real r = reduce_radians(x, &k), near = sine(r, k + 1);
    return OR_FAR(cos, x, near);
}

BUILTIN real tan(real x)
{
    ureal k;
    real r = reduce_radians(x, &k), near = flip(tangent(r, k), AS(ureal, x));
    return OR_FAR(tan, x, near);
}

#define SINCOS(space, ...)                                                                         \
    BUILTIN real sincos(real x, space real *cosine)                                                \
    {                                                                                              \
        *cosine = cos(x);                                                                          \
        return sin(x);                                                                             \
    }
FOR_EACH_WRITABLE_SPACE(SINCOS)

/* Adding 0 makes a zero positive, and so gives zeros and poles their prescribed signs. */

BUILTIN real sinpi(real x)
{
    ureal k;
    real r = reduce_half_turns(x, &k);
    return flip(sine(r, k) + K(0), AS(ureal, x));
}

BUILTIN real cospi(real x)
{
    ureal k;
    real r = reduce_half_turns(x, &k);
    return sine(r, k + 1) + K(0);
}

BUILTIN real tanpi(real x)
{
    ureal k;
    real r = reduce_half_turns(x, &k);
    return flip((sine(r, k) + K(0)) / (sine(r, k + 1) + K(0)), AS(ureal, x));
}
