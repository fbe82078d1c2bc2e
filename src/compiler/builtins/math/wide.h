/* A logarithm and an exponential with some bits more than the type has: ten for a double, and five
 * for a float, which needs FMA. For scalars, after exact.h, exponential.h, logarithm.h and
 * quotient.h. */

#if IS_DOUBLE

/* log(a) as a sum of two doubles. With s = f / (2 + f), log(1 + f) = 2 s + 2/3 s^3 + s^5 P(s^2). */
INLINE double wide_log(double a, private double *low)
{
    double e, f = split_for_log(a, &e);
    double divisor = 2 + f, inverse = quotient(1.0, divisor), s = f * inverse, back = s * divisor;
    double s_low =
        (f - back - product_error(s, divisor, back) - s * sum_error(2.0, f, divisor)) * inverse;

    double z = s * s, cube = z * s;
    double cube_low = mad(product_error(s, s, z), s, product_error(z, s, cube));
    const double two_thirds = 0x1.5555555555555p-1, two_thirds_low = 0x1.5555555555555p-55;
    double term = cube * two_thirds;
    double rest = product_error(cube, two_thirds, term) +
                  mad(cube_low, two_thirds, cube * two_thirds_low) +
                  2 * s_low * mad(z, 1 + z, 1.0) + e * LN2_LOW;
    rest = mad(cube * z,
               POLYNOMIAL(z, 0x1.9999999999b3p-2, 0x1.2492492457dacp-2, 0x1.c71c722d5eb3bp-3,
                          0x1.745ce9e62987ep-3, 0x1.3b1eeb836ee4ep-3, 0x1.0f7ff6660b444p-3,
                          0x1.0e4231fa8a316p-3),
               rest);

    double whole = e * LN2_HIGH, partial = whole + 2 * s, sum = partial + term;
    rest += sum_error(whole, 2 * s, partial) + sum_error(partial, term, sum);
    double high = sum + rest;
    *low = sum_error(sum, rest, high);
    return with_log_edges(a, e, high);
}

#else

/* The same, with log(1 + f) = 2 s + s^3 P(s^2). */
INLINE float wide_log(float a, private float *low)
{
    float e, f = split_for_log(a, &e);
    float inverse = native_recip(2 + f), s = f * inverse, z = s * s;
    float s_low = fma(-s, f, fma(-2, s, f)) * inverse;
    float whole = e * LN2_HIGH, sum = whole + 2 * s;
    float rest = fma(s * z, POLYNOMIAL(z, 0x1.55557ap-1f, 0x1.995edp-2f, 0x1.31e0dep-2f),
                     fma(s_low, fma(2, z, 2), e * LN2_LOW)) +
                 sum_error(whole, 2 * s, sum);
    float high = sum + rest;
    *low = sum_error(sum, rest, high);
    return with_log_edges(a, e, high);
}

#endif

/* e^(t + t_low), so closely that powers which the type can hold come out exact. */
INLINE real wide_exp(real t, real t_low)
{
    t_low = fabs(t) < K(PICK(105, 746)) ? t_low : 0;
    t = AT_LEAST(t, K(PICK(-105, -746)));
    t = AT_MOST(t, K(PICK(89, 710)));
    real tagged_k = mad(t, K(M_LOG2E), TAG), k = tagged_k - TAG;
    real r_high = mad(k, -LN2_HIGH, t), r_low = mad(k, -LN2_LOW, t_low), r = r_high + r_low;
    real sum = 1 + r_high;
    return scale(sum + mad(r * r, exp_curve(r), sum_error(K(1), r_high, sum) + r_low), tagged_k);
}
