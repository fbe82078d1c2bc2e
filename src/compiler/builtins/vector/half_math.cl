/* The math, common and geometric functions of halves. Most round the result for floats, whose 13
 * further bits hide its error, and whose range keeps the steps on the way from overflowing. */

#define DEFINE(name, expression, ...)                                                              \
    BUILTIN halfn name(__VA_ARGS__)                                                                \
    {                                                                                              \
        return expression;                                                                         \
    }
#define UNARY(name) DEFINE(name, NARROW(name(WIDEN(x))), halfn x)
#define BINARY(name) DEFINE(name, NARROW(name(WIDEN(x), WIDEN(y))), halfn x, halfn y)
#define TERNARY(name)                                                                              \
    DEFINE(name, NARROW(name(WIDEN(x), WIDEN(y), WIDEN(z))), halfn x, halfn y, halfn z)
#define WITH_INTEGER(name) DEFINE(name, NARROW(name(WIDEN(x), n)), halfn x, intn n)

// clang-format off
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) BINARY(atan2)
UNARY(sinpi) UNARY(cospi) UNARY(tanpi) UNARY(asinpi) UNARY(acospi) UNARY(atanpi) BINARY(atan2pi)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) BINARY(hypot)
BINARY(pow) BINARY(powr) WITH_INTEGER(pown) WITH_INTEGER(rootn) WITH_INTEGER(ldexp)
UNARY(ceil) UNARY(floor) UNARY(rint) UNARY(round) UNARY(trunc)
BINARY(fmod) BINARY(remainder) BINARY(fdim)
BINARY(fmin) BINARY(fmax) BINARY(minmag) BINARY(maxmag) BINARY(min) BINARY(max) TERNARY(clamp)
UNARY(degrees) UNARY(radians) UNARY(sign) BINARY(step) TERNARY(smoothstep) TERNARY(mix)

DEFINE(fabs, __builtin_elementwise_abs(x), halfn x)
DEFINE(copysign, __builtin_elementwise_copysign(x, y), halfn x, halfn y)
DEFINE(fma, __builtin_elementwise_fma(x, y, z), halfn x, halfn y, halfn z)
DEFINE(nan, AS(halfn, (ushortn)(code | (ushortn)0x7e00)), ushortn code)

#if WIDTH > 1
DEFINE(ldexp, ldexp(x, (intn)n), halfn x, int n)
DEFINE(fmin, fmin(x, (halfn)y), halfn x, half y)
DEFINE(fmax, fmax(x, (halfn)y), halfn x, half y)
DEFINE(min, min(x, (halfn)y), halfn x, half y)
DEFINE(max, max(x, (halfn)y), halfn x, half y)
DEFINE(clamp, clamp(x, (halfn)low, (halfn)high), halfn x, half low, half high)
DEFINE(step, step((halfn)edge, x), half edge, halfn x)
DEFINE(smoothstep, smoothstep((halfn)low, (halfn)high, x), half low, half high, halfn x)
DEFINE(mix, mix(x, y, (halfn)share), halfn x, halfn y, half share)
#endif
// clang-format on

BUILTIN halfn mad(halfn x, halfn y, halfn z)
{
#pragma OPENCL FP_CONTRACT ON
    return x * y + z;
}

BUILTIN intn ilogb(halfn x)
{
    return ilogb(WIDEN(x));
}

/* Neighbouring numbers have neighbouring bits. */
BUILTIN halfn nextafter(halfn x, halfn y)
{
    shortn bits = AS(shortn, x);
    bits += (x < y) == (x > (halfn)0) ? (shortn)1 : (shortn)-1;
    halfn next = x == (halfn)0 ? copysign((halfn)0x1p-24h, y) : AS(halfn, bits);
    return x == y ? y : isunordered(x, y) ? x + y : next;
}

/* ---- Those with a second result ---- */

#define WITH_SECOND_HALF(name, space, limit)                                                       \
    BUILTIN halfn name(halfn x, space halfn *second)                                               \
    {                                                                                              \
        floatn wide, first = name(WIDEN(x), &wide);                                                \
        *second = NARROW(wide);                                                                    \
        return NARROW(AT_MOST(first, (floatn)limit));                                              \
    }

#define WITH_SECOND_INTEGER(name, space, call, ...)                                                \
    BUILTIN halfn name(__VA_ARGS__, space intn *second)                                            \
    {                                                                                              \
        intn n;                                                                                    \
        generic intn *p = &n;                                                                      \
        floatn first = call;                                                                       \
        *second = n;                                                                               \
        return NARROW(first);                                                                      \
    }

#define WITH_POINTER(space, ...)                                                                   \
    WITH_SECOND_HALF(fract, space, 0x1.ffcp-1f)                                                    \
    WITH_SECOND_HALF(modf, space, INFINITY)                                                        \
    WITH_SECOND_HALF(sincos, space, INFINITY)                                                      \
    WITH_SECOND_INTEGER(frexp, space, frexp(WIDEN(x), p), halfn x)                                 \
    WITH_SECOND_INTEGER(lgamma_r, space, lgamma_r(WIDEN(x), p), halfn x)                           \
    WITH_SECOND_INTEGER(remquo, space, remquo(WIDEN(x), WIDEN(y), p), halfn x, halfn y)
FOR_EACH_WRITABLE_SPACE(WITH_POINTER)

/* ---- Geometry ---- */

#if WIDTH <= 4

BUILTIN half dot(halfn p, halfn q)
{
    return dot(WIDEN(p), WIDEN(q));
}

BUILTIN half length(halfn p)
{
    return fast_length(WIDEN(p));
}

BUILTIN half distance(halfn p, halfn q)
{
    return fast_distance(WIDEN(p), WIDEN(q));
}

UNARY(normalize)

#if WIDTH >= 3
BINARY(cross)
#endif

#endif
