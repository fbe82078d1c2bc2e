/* Remainders, all of which are exact. */

#if WIDTH == 1 && !IS_DOUBLE

/* Long division of the mantissas, in at most 44 steps. Each digit is estimated in floating point.
 * The rest that it leaves, of either sign, is small, so products that wrap around still give it. */
INLINE double long_fmod(double x, double y)
{
    enum { DIGIT_BITS = 48 };
    double a = fabs(x), b = fabs(y);
    if (!(a < INFINITY && b > 0))
        return NAN;
    if (a < b)
        return x;

    /* Not frexp, whose pointer would keep far_fmod from staying out of line. */
    int a_exponent = ilogb(a) - 52, b_exponent = ilogb(b) - 52;
    long rest = ldexp(a, -a_exponent), divisor = ldexp(b, -b_exponent);
    double inverse = 1.0 / divisor;
#pragma nounroll
    for (int left = a_exponent - b_exponent; left >= 0; left -= DIGIT_BITS) {
        int shift = min(left, (int)DIGIT_BITS);
        double tagged_digit = mad(rest * inverse, AS(double, (1023l + shift) << 52), 0x1.8p52);
        ulong digit = AS(ulong, tagged_digit) - AS(ulong, 0x1.8p52);
        rest = ((ulong)rest << shift) - digit * divisor;
    }
    return copysign(ldexp((double)(rest < 0 ? rest + divisor : rest), b_exponent), x);
}

#endif

#if WIDTH == 1
static OUT_OF_LINE real far_fmod(real x, real y)
{
    return long_fmod((double)x, (double)y);
}
#endif

/* a - quotient b, exactly. Without FMA, a double's quotient must fit in 26 bits. */
INLINE real subtract_multiple(real a, real b, real quotient)
{
    if (__bt_has_fma())
        return fma(-quotient, b, a);
#if IS_DOUBLE
    real b_high = AS(real, AS(ureal, b) >> 27 << 27);
    return a - quotient * b_high - quotient * (b - b_high);
#else
    return CAST(real, CAST(doublen, a) - CAST(doublen, quotient) * CAST(doublen, b));
#endif
}

BUILTIN real fmod(real x, real y)
{
    /* A quotient small enough to have a fraction is right, or one too large. */
    real a = fabs(x), b = fabs(y), quotient = trunc(a / b);
    real limit = IS_DOUBLE && !__bt_has_fma() ? K(0x1p26) : K(ROUNDER);
    if (UNLIKELY(ANY(!(quotient < limit && b < K(INFINITY)))))
        return MAP2(real, far_fmod, x, y);
    real rest = subtract_multiple(a, b, quotient);
    return copysign(rest < K(0) ? rest + b : rest, x);
}

/* Long division finds the seven bits of the quotient that remquo owes. */
INLINE real nearest_remainder(real x, real y, private intn *low_quotient)
{
    real b = fabs(y), rest = fmod(fabs(x), K(128) * b);
    ireal quotient = 0;
#pragma unroll
    for (int bit = 64; bit > 0; bit /= 2) {
        real part = K(bit) * b;
        quotient = rest >= part ? quotient + bit : quotient;
        rest = rest >= part ? rest - part : rest;
    }
    ireal round_up = rest + rest > b || (rest + rest == b && (quotient & 1) != 0);
    quotient = (round_up ? quotient + 1 : quotient) & 127;
    rest = round_up ? rest - b : rest;

    *low_quotient = CAST(intn, (AS(ireal, x) ^ AS(ireal, y)) < 0 ? -quotient : quotient);
    return AS(ireal, x) < 0 ? -rest : rest;
}

BUILTIN real remainder(real x, real y)
{
    intn quotient;
    return nearest_remainder(x, y, &quotient);
}

#define REMQUO(space, ...)                                                                         \
    BUILTIN real remquo(real x, real y, space intn *low_quotient)                                  \
    {                                                                                              \
        intn quotient;                                                                             \
        real rest = nearest_remainder(x, y, &quotient);                                            \
        *low_quotient = quotient;                                                                  \
        return rest;                                                                               \
    }
FOR_EACH_WRITABLE_SPACE(REMQUO)
