/* Arithmetic that keeps what rounding loses. */

/* a * b - product, where `product` is a * b as rounded. */
INLINE real product_error(real a, real b, real product)
{
    if (__bt_has_fma())
        return fma(a, b, -product);
    ureal upper_half = PICK(0xfffff000u, 0xfffffffff8000000ul);
    real a_high = AS(real, AS(ureal, a) & upper_half), a_low = a - a_high;
    real b_high = AS(real, AS(ureal, b) & upper_half), b_low = b - b_high;
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
}

/* large + small - sum, where `sum` is that as rounded. `large` may also be 0. */
INLINE real sum_error(real large, real small, real sum)
{
    return large - sum + small;
}

/* For an n that a normal number has as its exponent. */
INLINE real times_two_to(real x, intn n)
{
    return x * AS(real, CAST(ureal, n + EXPONENT_BIAS) << MANTISSA_BITS);
}
