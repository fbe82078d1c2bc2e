/* Remainders, all of which are exact. */

#if WIDTH == 1
__attribute__((const)) real PICK(LIBM(fmodf), LIBM(fmod))(real x, real y);

static OUT_OF_LINE real far_fmod(real x, real y)
{
    return PICK(LIBM(fmodf), LIBM(fmod))(x, y);
}
#endif

BUILTIN real fmod(real x, real y)
{
    /* A quotient small enough to have a fraction is right, or one too large. */
    real a = fabs(x), b = fabs(y), quotient = trunc(a / b);
    if (!__bt_has_fma() || UNLIKELY(ANY(!(quotient < K(ROUNDER) && b < K(INFINITY)))))
        return MAP2(real, far_fmod, x, y);
    real rest = fma(-quotient, b, a);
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
