/* The half_* functions, which are the full ones, and the native_* ones, which are about as accurate
 * as a graphics processor's. */

#define ALIAS(name, expression, ...)                                                               \
    BUILTIN floatn name(__VA_ARGS__)                                                               \
    {                                                                                              \
        return expression;                                                                         \
    }
#define HALF(name) ALIAS(half_##name, name(x), floatn x)
#define HALF_AND_NATIVE(name, full, on_gpu, ...)                                                   \
    ALIAS(half_##name, full, __VA_ARGS__)                                                          \
    ALIAS(native_##name, __bt_is_gpu() ? (on_gpu) : (full), __VA_ARGS__)

HALF(sin)
HALF(cos)
HALF(exp)
HALF(exp2)
HALF(exp10)
HALF(rsqrt)
ALIAS(half_powr, powr(x, y), floatn x, floatn y)

HALF_AND_NATIVE(tan, tan(x), native_sin(x) * native_recip(native_cos(x)), floatn x)
HALF_AND_NATIVE(log, log(x), native_log2(x) * M_LN2_F, floatn x)
HALF_AND_NATIVE(log2, log2(x), MAP1(floatn, __bt_gpu_lg2_ftz, x), floatn x)
HALF_AND_NATIVE(log10, log10(x), native_log2(x) * (float)(M_LN2 / M_LN10), floatn x)
HALF_AND_NATIVE(sqrt, sqrt(x), MAP1(floatn, __bt_gpu_sqrt_ftz, x), floatn x)
HALF_AND_NATIVE(recip, 1 / x, MAP1(floatn, __bt_recip_estimate, x), floatn x)
HALF_AND_NATIVE(divide, x / y, x *native_recip(y), floatn x, floatn y)

/* Results below 2^-126.5 are 0, and those above 2^127.5 are infinite. */
BUILTIN floatn native_exp2(floatn x)
{
    if (__bt_is_gpu())
        return MAP1(floatn, __bt_gpu_ex2_ftz, x);
    x = AT_LEAST(x, (floatn)-127);
    x = AT_MOST(x, (floatn)128);
    const float tag = 0x1.8p23f + 127;
    floatn tagged_k = x + tag, r = x - (tagged_k - tag);
    /* 2^r, for |r| up to 1/2 */
    floatn fraction = POLYNOMIAL(r, 1.0f, 0x1.62e42ap-1f, 0x1.ebf9bcp-3f, 0x1.c6b74ep-5f,
                                 0x1.3ceaa4p-7f, 0x1.5bbd3p-10f);
    return fraction * AS(floatn, AS(uintn, tagged_k) << 23);
}

ALIAS(native_exp, native_exp2(M_LOG2E_F *x), floatn x)
ALIAS(native_exp10, native_exp2((float)(M_LN10 / M_LN2) * x), floatn x)
ALIAS(native_powr, native_exp2(native_log2(x) * y), floatn x, floatn y)

/* One Newton step, unless the estimate is 0 or infinite. */
BUILTIN floatn native_rsqrt(floatn x)
{
    if (__bt_is_gpu())
        return MAP1(floatn, __bt_rsqrt_estimate, x);
    floatn y = MAP1(floatn, __bt_rsqrt_estimate, x), error = mad(-(x * y), y, (floatn)1);
    return error > -1 ? mad(0.5f * y, error, y) : y;
}

/* An angle as a fraction of a turn, from -1/2 to 1/2. */
INLINE floatn turns(floatn x)
{
    floatn t = x * (0.5f * M_1_PI_F);
    return t - rint(t);
}

BUILTIN floatn native_sin(floatn x)
{
    if (__bt_is_gpu())
        return MAP1(floatn, __bt_gpu_sin_ftz, x);
    floatn t = turns(x), z = t * t;
    return t * POLYNOMIAL(z, 0x1.921faap+2f, -0x1.4abb3cp+5f, 0x1.46627ep+6f, -0x1.325206p+6f,
                          0x1.49a4a6p+5f, -0x1.88ae2ep+3f);
}

BUILTIN floatn native_cos(floatn x)
{
    if (__bt_is_gpu())
        return MAP1(floatn, __bt_gpu_cos_ftz, x);
    floatn t = turns(x), z = t * t;
    return POLYNOMIAL(z, 1.0f, -0x1.3bd3cap+4f, 0x1.03c1b4p+6f, -0x1.55cd96p+6f, 0x1.e16012p+5f,
                      -0x1.9fb416p+4f, 0x1.a2effep+2f);
}
