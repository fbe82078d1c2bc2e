/* The steps of log(x) = e ln(2) + log(1 + f), where e is an integer and 1 + f is within a factor
 * of sqrt(2) of 1. */

/* Returns f, for a positive and finite x. */
INLINE real split_for_log(real x, private real *e)
{
    ireal denormal = x < REAL_MIN;
    ureal lowest = AS(ureal, K(M_SQRT1_2));
    ureal bits = AS(ureal, denormal ? x * K(0x1p54) : x) + (AS(ureal, K(1)) - lowest);
    /* Through ROUNDER, because few processors convert vectors of 64-bit integers. */
    real tagged_e = AS(real, bits >> MANTISSA_BITS | AS(ureal, K(ROUNDER)));
    *e = tagged_e - (denormal ? K(ROUNDER + EXPONENT_BIAS + 54) : K(ROUNDER + EXPONENT_BIAS));
    return AS(real, (bits & MANTISSA_MASK) + lowest) - K(1);
}

/* `result` if x is positive and finite, and otherwise the logarithm of x. */
INLINE real with_log_edges(real x, real result)
{
    result = x < K(INFINITY) ? result : x;
    result = x == K(0) ? K(-INFINITY) : result;
    return x < K(0) ? K(NAN) : result;
}
