/* Reciprocal square roots, and lengths that neither overflow nor underflow on the way. */
#include "quotient.h"

BUILTIN real rsqrt(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu())
        return __bt_relaxed_math() ? native_rsqrt(x) : MAP1(real, __bt_gpu_rsqrt, x);
    ireal denormal = x < REAL_MIN;
    x = denormal ? x * K(0x1p24) : x;
    /* One third-order step, unless the estimate is 0 or infinite. */
    real y = MAP1(real, __bt_rsqrt_estimate, x), error = mad(-(x * y), y, K(1));
    y = error > K(-1) ? mad(y * error, mad(error, K(0.375), K(0.5)), y) : y;
    return denormal ? y * K(0x1p12) : y;
#else
    return __bt_is_gpu() ? MAP1(real, __bt_gpu_rsqrt_double, x) : K(1) / sqrt(x);
#endif
}

/* A sum of squares below SMALL_SQUARE may have lost bits. Its terms are then scaled by GROW, and
 * those of one that overflowed by SHRINK. */
#define SMALL_SQUARE PICK(0x1p-100f, 0x1p-900)
#define GROW PICK(0x1p100f, 0x1p700)
#define SHRINK PICK(0x1p-66f, 0x1p-514)

BUILTIN real hypot(real x, real y)
{
    real square = mad(x, x, y * y);
    ireal small = square < K(SMALL_SQUARE);
    ireal large = square > REAL_MAX;
    real factor = small ? K(GROW) : large ? K(SHRINK) : K(1);
    real a = x * factor, b = y * factor;
    real result = rough_root(mad(a, a, b * b)) * (small   ? K(1 / GROW)
                                                  : large ? K(1 / SHRINK)
                                                          : K(1));
    return fabs(x) == K(INFINITY) || fabs(y) == K(INFINITY) ? K(INFINITY) : result;
}

#if WIDTH <= 4

#define NEEDS_SCALING(square) UNLIKELY(square < SMALL_SQUARE || square == INFINITY)

BUILTIN scalar length(real p)
{
#if WIDTH == 1
    return fabs(p);
#else
    scalar square = dot(p, p), unscale = 1;
    if (NEEDS_SCALING(square)) {
        p *= square < 1 ? GROW : SHRINK;
        unscale = square < 1 ? 1 / GROW : 1 / SHRINK;
        square = dot(p, p);
    }
    return sqrt(square) * unscale;
#endif
}

BUILTIN scalar distance(real p, real q)
{
    return length(p - q);
}

BUILTIN real normalize(real p)
{
#if WIDTH == 1
    return fabs(p) > 0 ? copysign(K(1), p) : p;
#else
    scalar square = dot(p, p);
    if (NEEDS_SCALING(square)) {
        p *= square < 1 ? GROW : SHRINK;
        if (dot(p, p) == INFINITY)
            p = copysign(isinf(p) ? K(1) : K(0), p);
        square = dot(p, p);
        square = square == 0 ? 1 : square;
    }
    return p * rsqrt(square);
#endif
}

#if !IS_DOUBLE

BUILTIN float fast_length(real p)
{
    return sqrt(dot(p, p));
}

BUILTIN float fast_distance(real p, real q)
{
    return fast_length(p - q);
}

BUILTIN real fast_normalize(real p)
{
    float square = dot(p, p);
    return square < FLT_MIN ? p : p * native_rsqrt(square);
}

#endif
#endif
