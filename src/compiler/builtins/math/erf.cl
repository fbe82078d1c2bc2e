/* The error functions. */
#include "exact.h"

#if BY_ELEMENT

INLINE real erfc_of_positive(real a)
{
    return MAP1(real, erfc_of_positive, a);
}

#else

/* erfc(a) = e^(-a^2) (1 - v) (1 + v P(v - 1/2)), where v = a / (a + c) maps all that does not
 * underflow into a short interval. */
LARGE real erfc_of_positive(real a)
{
    a = AT_MOST(a, K(PICK(10.1, 27.3)));
    real c = K(PICK(2, 4)), inverse = K(1) / (a + c), v = a * inverse;
    real w = v - K(0.5), square = a * a;
#if IS_DOUBLE
    real p = POLYNOMIAL(w, -0x1.73b66a07b8f56p+0, 0x1.ed6dbb19179cap+0, -0x1.277cb9afe1636p+1,
                        0x1.3a0ea844f2ad8p+1, -0x1.21528e52d642ap+1, 0x1.bc8a8801c5cbbp+0,
                        -0x1.075d6a7119eddp+0, 0x1.7abb3ef2135d6p-2, 0x1.5d407f7a021dap-5,
                        -0x1.41edefe6bbc95p-3, 0x1.4d6761829e35dp-4, 0x1.2b36f17008d5cp-6,
                        -0x1.68390ad20c693p-5, 0x1.5dcfb22304e18p-7, 0x1.1897292c7bd03p-6,
                        -0x1.614a1aa08d5efp-7, -0x1.995feafa0a285p-8, 0x1.bd6f96d6bde7cp-8,
                        0x1.64984646a11dfp-9, -0x1.7d13358c5742fp-9, -0x1.7f355924b2c5ep-10);
#else
    real p = POLYNOMIAL(w, -0x1.f4f31cp-1f, 0x1.2a3f1ap-1f, -0x1.8229d8p-5f, -0x1.93e11ap-3f,
                        0x1.9c8764p-5f, 0x1.aeba8p-4f, -0x1.f92ea6p-7f, -0x1.f9060ep-5f,
                        -0x1.a3c39cp-7f);
#endif
    p = mad(v, p, K(1)) * (c * inverse);
    return exp(-square) * mad(-product_error(a, a, square), p, p);
}

#endif

BUILTIN real erfc(real x)
{
    real tail = erfc_of_positive(fabs(x));
    return x < K(0) ? K(2) - tail : tail;
}

/* At the limit, the result is already 1. */
INLINE real erf_beyond_one(real a)
{
    real d = fmin(a, K(PICK(4, 6))) - K(1);
    /* log2(erfc(1 + d)) */
#if IS_DOUBLE
    real tail = POLYNOMIAL(d, -0x1.558eada6637f5p+1, -0x1.e75328fe789d2p+1, -0x1.37627e9b6d13ep+0,
                           -0x1.eb31365eae104p-5, 0x1.da575dc2ea472p-7, -0x1.7603419a1a558p-9,
                           0x1.66ef540de471ap-12, 0x1.3fbc69204f38p-15, -0x1.4be2d140107b3p-15,
                           0x1.e2568f572dd1bp-17, -0x1.d233771c7a2e5p-19, 0x1.30f102a96edeap-21,
                           -0x1.b972d63e33da7p-25, -0x1.040aa003d1373p-31, 0x1.674b1816b592bp-31,
                           -0x1.b8a14bb0b69adp-35);
#else
    real tail = POLYNOMIAL(d, -0x1.558eaep+1f, -0x1.e752c6p+1f, -0x1.376d3p+0f, -0x1.e51658p-5f,
                           0x1.aba13ap-7f, -0x1.b5a6ccp-10f);
#endif
    return K(1) - exp2(tail);
}

BUILTIN real erf(real x)
{
    real z = x * x;
    /* erf(x) / x, for z up to 1 */
#if IS_DOUBLE
    real near =
        x * POLYNOMIAL(z, 0x1.20dd750429b6dp+0, -0x1.812746b0379c2p-2, 0x1.ce2f21a041016p-4,
                       -0x1.b82ce3120627dp-6, 0x1.565bccfa9a214p-8, -0x1.c02db072e8c99p-11,
                       0x1.f9a2bf7322fb8p-14, -0x1.f4ca948fc352dp-17, 0x1.b9827ad652abfp-20,
                       -0x1.5c16e1ff37386p-23, 0x1.d7848f21f8f3ap-27, -0x1.acdff456e7a5ap-31);
#else
    real near = x * POLYNOMIAL(z, 0x1.20dd74p+0f, -0x1.812688p-2f, 0x1.ce0bbp-4f, -0x1.b5be2ap-6f,
                               0x1.42c02ep-8f, -0x1.28c11ap-11f);
#endif
    if (!__bt_is_gpu() && !ANY(z > K(1)))
        return near;
    real far = copysign(erf_beyond_one(fabs(x)), x);
    return z > K(1) ? far : near;
}
