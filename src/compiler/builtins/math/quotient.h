/* A GPU's exact division, and its square root of floats, branch to a slow path for operands that
 * the callers of these rule out. One step after the estimate is within 0.51 ulp. */

/* A GPU's, within an ulp, where b and the result are normal. */
INLINE real gpu_inverse(real b)
{
#if IS_DOUBLE
    real estimate = MAP1(real, __bt_gpu_recip_double, b), error = fma(-b, estimate, K(1));
    return fma(estimate, fma(error, error, error), estimate);
#else
    return native_recip(b);
#endif
}

/* For a finite result, and a normal b with a normal inverse. A zero may lose its sign. */
INLINE real quotient(real a, real b)
{
    if (!__bt_is_gpu())
        return a / b;
    real inverse = gpu_inverse(b), q = a * inverse;
    return fma(fma(-b, q, a), inverse, q);
}

/* Within 2 ulp, for a normal b > 0. Where that is huge or infinite, the result is merely tiny. */
INLINE real small_quotient(real a, real b)
{
    return __bt_is_gpu() ? a * gpu_inverse(PICK(b, AT_MOST(b, K(0x1p500)))) : a / b;
}

/* For 0, a finite x of 2^-100 or more, or what has no root. */
INLINE real square_root(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu()) {
        real inverse = native_rsqrt(x + REAL_MIN), root = x * inverse;
        return fma(fma(-root, root, x), K(0.5) * inverse, root);
    }
#endif
    return sqrt(x);
}

/* For the same, and within 2 ulp. */
INLINE real rough_root(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu())
        return MAP1(real, __bt_gpu_sqrt_ftz, x);
#endif
    return sqrt(x);
}

/* For any operands, and within 2 ulp. */
INLINE real rough_quotient(real a, real b)
{
#if !IS_DOUBLE
    if (__bt_is_gpu())
        return MAP2(real, __bt_gpu_divide, a, b);
#endif
    return a / b;
}
