/* The logarithms and the inverse hyperbolic functions. */
#include "exponential.h"
#include "logarithm.h"
#include "quotient.h"

/* log(1 + f) - f */
INLINE real log_excess(real f)
{
#if IS_DOUBLE
    /* With s = f / (2 + f), log(1 + f) = 2 atanh(s) = 2 s + s z P(z), and 2 s = f - s f. */
    real s = __bt_is_gpu() ? f * gpu_inverse(K(2) + f) : f / (K(2) + f), z = s * s,
         square = K(0.5) * f * f;
    return mad(s,
               mad(z,
                   POLYNOMIAL(z, 0x1.5555555555592p-1, 0x1.999999997fdbep-2, 0x1.24924941f0dd4p-2,
                              0x1.c71c52098f26fp-3, 0x1.74663edf3cacfp-3, 0x1.39a1bb9353fa5p-3,
                              0x1.2f055b3fd8236p-3),
                   square),
               -square);
#else
    return f * f *
           POLYNOMIAL(f, -0x1.fffff8p-2f, 0x1.55555p-2f, -0x1.000426p-2f, 0x1.99a3f4p-3f,
                      -0x1.54276ep-3f, 0x1.22719ap-3f, -0x1.0f375ap-3f, 0x1.08486p-3f,
                      -0x1.383048p-4f);
#endif
}

BUILTIN real log(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu() && __bt_relaxed_math())
        return log2(x) * K(M_LN2);
#endif
    real e, f = split_for_log(x, &e);
    return with_log_edges(x, e, mad(e, K(M_LN2), f + log_excess(f)));
}

BUILTIN real log2(real x)
{
#if !IS_DOUBLE
    if (__bt_is_gpu() && __bt_relaxed_math())
        return MAP1(real, __bt_gpu_lg2, x);
#endif
    real e, f = split_for_log(x, &e);
    return with_log_edges(x, e, e + mad(f, K(M_LOG2E), log_excess(f) * K(M_LOG2E)));
}

BUILTIN real log10(real x)
{
    real e, f = split_for_log(x, &e);
    real small = mad(log_excess(f), K(M_LOG10E), e * LOG10_2_LOW);
    return with_log_edges(x, e, mad(e, LOG10_2_HIGH, mad(f, K(M_LOG10E), small)));
}

BUILTIN real log1p(real x)
{
    real sum = K(1) + x, e, f = split_normal_for_log(sum, &e);
    real lost = small_quotient(x - (sum - K(1)), sum);
    real result = mad(e, LN2_HIGH, f + (log_excess(f) + mad(e, LN2_LOW, lost)));
    return x == K(0) ? x : with_log_edges(sum, e, result);
}

/* log(1 + t + excess). Beyond the limit `excess`, which may have overflowed, is as good as t. */
INLINE real log1p_of_sum(real t, real excess)
{
    ireal huge = t > K(0x1p56);
    return log1p(huge ? t : t + excess) + (huge ? K(M_LN2) : K(0));
}

BUILTIN real asinh(real x)
{
    real z = x * x;
    return copysign(log1p_of_sum(fabs(x), quotient(z, K(1) + square_root(K(1) + z))), x);
}

BUILTIN real acosh(real x)
{
    real t = x - K(1);
    return x < K(1) ? K(NAN) : log1p_of_sum(t, square_root(mad(t, t, t + t)));
}

BUILTIN real atanh(real x)
{
    real a = fabs(x);
    return copysign(K(0.5) * log1p(rough_quotient(a + a, K(1) - a)), x);
}
