/* For floats, a GPU's exact division and square root branch to a slow path, for operands that the
 * callers of these rule out. One step after the estimate is within 0.51 ulp. */

/* For a finite result, and |b| from 2^-126 to 2^126. A zero may lose its sign. */
INLINE real quotient(real a, real b)
{
#if !IS_DOUBLE
    if (__bt_is_gpu()) {
        real inverse = native_recip(b), q = a * inverse;
        return fma(fma(-b, q, a), inverse, q);
    }
#endif
    return a / b;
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

/* For any operands, and within 2 ulp. */
INLINE real rough_quotient(real a, real b)
{
#if !IS_DOUBLE
    if (__bt_is_gpu())
        return MAP2(real, __bt_gpu_divide, a, b);
#endif
    return a / b;
}
