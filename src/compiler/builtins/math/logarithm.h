/* The steps of log(x) = e ln(2) + log(1 + f), where e is an integer and 1 + f is within about a
 * factor of sqrt(2) of 1. */

/* Returns f, for a positive, normal x. For any other float but a denormal, a GPU makes *e the
 * logarithm. */
INLINE real split_normal_for_log(real x, private real *e)
{
#if !IS_DOUBLE
    if (__bt_is_gpu()) {
        real tagged_e = MAP1(real, __bt_gpu_lg2_ftz, x) + K(ROUNDER);
        *e = tagged_e - K(ROUNDER);
        return AS(real, AS(ureal, x) - (AS(ureal, tagged_e) << MANTISSA_BITS)) - K(1);
    }
#endif
    ureal lowest = AS(ureal, K(M_SQRT1_2)), bits = AS(ureal, x) + (AS(ureal, K(1)) - lowest);
    /* Through ROUNDER, because few processors convert vectors of 64-bit integers. */
    real tagged_e = AS(real, bits >> MANTISSA_BITS | AS(ureal, K(ROUNDER)));
    *e = tagged_e - K(ROUNDER + EXPONENT_BIAS);
    return AS(real, (bits & MANTISSA_MASK) + lowest) - K(1);
}

/* The same, for denormals too. */
INLINE real split_for_log(real x, private real *e)
{
    ireal denormal = x < REAL_MIN;
    real f = split_normal_for_log(denormal ? x * K(0x1p54) : x, e);
    *e = denormal ? *e - K(54) : *e;
    return f;
}

/* `result` if x is positive and finite, and otherwise the logarithm of x. `e` is from its split. */
INLINE real with_log_edges(real x, real e, real result)
{
    if (!IS_DOUBLE && __bt_is_gpu())
        return fabs(e) < K(INFINITY) ? result : e;
    result = x < K(INFINITY) ? result : x;
    result = x == K(0) ? K(-INFINITY) : result;
    return x < K(0) ? K(NAN) : result;
}
