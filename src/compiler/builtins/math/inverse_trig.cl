/* The inverse trigonometric functions, in radians and in half turns. */
#include "quotient.h"

#ifndef UNITS
#define UNITS
enum unit { RADIANS, HALF_TURNS };
#endif

INLINE real from_radians(real angle, enum unit unit)
{
    return unit == RADIANS ? angle : angle * K(M_1_PI);
}

/* half_turns - angle */
INLINE real complement(real half_turns, real angle, enum unit unit)
{
    if (unit == HALF_TURNS)
        return half_turns - angle;
    return half_turns * K(M_PI) -
           (angle - half_turns * K(PICK(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)));
}

/* asin(|x|) if |x| <= 1/2, and otherwise acos(|x|), which is 2 asin(sqrt((1 - |x|) / 2)). */
INLINE real reduced_arc(real x, enum unit unit, bool may_be_rough)
{
    real a = fabs(x), rest = mad(a, K(-2), K(2));
    real root = may_be_rough ? rough_root(rest) : square_root(rest);
    real z = a <= K(0.5) ? a * a : K(0.25) * rest, s = a <= K(0.5) ? a : root;
    /* (asin(a) / a - 1) / z, for z up to 1/4 */
#if IS_DOUBLE
    real curve = POLYNOMIAL(z, 0x1.5555555555387p-3, 0x1.333333336f8e4p-4, 0x1.6db6db41d0ff5p-5,
                            0x1.f1c72c6e0b0b7p-6, 0x1.6e89ef6b92caap-6, 0x1.1c6c286e221fep-6,
                            0x1.c6f8729a2875ep-7, 0x1.8ee4e2dbca178p-7, 0x1.aab1fc0cd7001p-8,
                            0x1.40b2d733358bdp-6, -0x1.0af61695c9083p-6, 0x1.05ceb5d60cd6ap-5);
#else
    real curve = POLYNOMIAL(z, 0x1.5555cap-3f, 0x1.33014ep-4f, 0x1.748c5ep-5f, 0x1.8ba2bp-6f,
                            0x1.59da72p-5f);
#endif
    return from_radians(mad(s * z, curve, s), unit);
}

INLINE real arc_sine(real x, enum unit unit)
{
    real arc = reduced_arc(x, unit, false); /* the complement doubles its error */
    return copysign(fabs(x) <= K(0.5) ? arc : complement(K(0.5), arc, unit), x);
}

INLINE real arc_cosine(real x, enum unit unit)
{
    real arc = reduced_arc(x, unit, unit == RADIANS);
    real outer = x < K(0) ? complement(K(1), arc, unit) : arc;
    return fabs(x) <= K(0.5) ? complement(K(0.5), copysign(arc, x), unit) : outer;
}

/* For t from 0 to 1. */
INLINE real low_arc_tangent(real t, enum unit unit)
{
    real z = t * t;
    /* (atan(t) / t - 1) / z, for z up to 1 */
#if IS_DOUBLE
    real curve = POLYNOMIAL(z, -0x1.555555555552ap-2, 0x1.9999999995ae3p-3, -0x1.24924923922c1p-3,
                            0x1.c71c718425515p-4, -0x1.745d11fb121c4p-4, 0x1.3b136a167ba86p-4,
                            -0x1.110e6d8e462a1p-4, 0x1.e1bcf78dd547dp-5, -0x1.ae644cb99cca8p-5,
                            0x1.82eeade809235p-5, -0x1.59d7eff429bc5p-5, 0x1.2c9818c9b99cfp-5,
                            -0x1.eb492fe208a99p-6, 0x1.69d889a7566ebp-6, -0x1.ca97c34138f02p-7,
                            0x1.dc04c77afcdfbp-8, -0x1.7ea6d08ced4f9p-9, 0x1.ba3d6edbd490cp-11,
                            -0x1.44a49632a0c51p-13, 0x1.c4a44409db73ap-17);
#else
    real curve = POLYNOMIAL(z, -0x1.5554e6p-2f, 0x1.997adcp-3f, -0x1.231b62p-3f, 0x1.b568c2p-4f,
                            -0x1.368012p-4f, 0x1.64ca58p-5f, -0x1.0faa9p-6f, 0x1.85e2f2p-9f);
#endif
    return from_radians(mad(t * z, curve, t), unit);
}

#define DIAGONAL(unit) ((unit) == RADIANS ? K(M_PI_4) : K(0.25))

INLINE real arc_tangent(real x, enum unit unit)
{
    real a = fabs(x), inverse = small_quotient(K(1), a);
    real angle = low_arc_tangent(a > K(1) ? inverse : a, unit);
    angle = a == K(1) ? DIAGONAL(unit) : angle;
    return copysign(a > K(1) ? complement(K(0.5), angle, unit) : angle, x);
}

INLINE real arc_tangent(real y, real x, enum unit unit)
{
    real a = fabs(y), b = fabs(x);
    real angle = low_arc_tangent(rough_quotient(a > b ? b : a, a > b ? a : b), unit);
    angle = a == b ? (a == K(0) ? a : DIAGONAL(unit)) : angle; /* also where t is 0/0 or inf/inf */
    angle = a > b ? complement(K(0.5), angle, unit) : angle;
    return copysign(AS(ireal, x) < 0 ? complement(K(1), angle, unit) : angle, y);
}

#define INVERSES(suffix, unit)                                                                     \
    BUILTIN real asin##suffix(real x)                                                              \
    {                                                                                              \
        return arc_sine(x, unit);                                                                  \
    }                                                                                              \
    BUILTIN real acos##suffix(real x)                                                              \
    {                                                                                              \
        return arc_cosine(x, unit);                                                                \
    }                                                                                              \
    BUILTIN real atan##suffix(real x)                                                              \
    {                                                                                              \
        return arc_tangent(x, unit);                                                               \
    }                                                                                              \
    BUILTIN real atan2##suffix(real y, real x)                                                     \
    {                                                                                              \
        return arc_tangent(y, x, unit);                                                            \
    }
INVERSES(, RADIANS)
INVERSES(pi, HALF_TURNS)
