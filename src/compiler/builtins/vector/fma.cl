/* fma for floats, which libm would compute one lane at a time on processors that lack it. */

BUILTIN floatn fma(floatn a, floatn b, floatn c)
{
    if (__bt_has_fma())
        return __builtin_elementwise_fma(a, b, c);

    /* The product is exact. Rounding an inexact sum to the neighbour whose last bit is set keeps
     * the second rounding from making a new error. */
    doublen product = CAST(doublen, a) * CAST(doublen, b), addend = CAST(doublen, c);
    doublen sum = product + addend, addend_part = sum - product;
    doublen error = (product - (sum - addend_part)) + (addend - addend_part);
    longn bits = AS(longn, sum), truncated = (bits ^ AS(longn, error)) < 0 ? bits - 1 : bits;
    return CAST(floatn, fabs(error) > 0 ? AS(doublen, truncated | 1) : sum);
}
