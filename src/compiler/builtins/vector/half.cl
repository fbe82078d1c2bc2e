/* vload_half, vstore_half and their aligned and rounding kin.
 *
 * Processors with fused multiply-add also convert halves. The others do it with integers. */
#include "rounding.h"

/* What separates the exponent fields of a float and of a half. */
#define REBIAS ((127u - 15) << 23)

INLINE floatn widen(ushortn bits)
{
    if (__bt_has_fma())
        return CAST(floatn, AS(VEC(half), bits));
    uintn wide = CAST(uintn, bits), magnitude = wide & 0x7fff;
    uintn result = (magnitude << 13) + (magnitude >= 0x7c00 ? (uintn)(2 * REBIAS) : (uintn)REBIAS);
    result = magnitude < 0x400 ? AS(uintn, CAST(floatn, AS(intn, magnitude)) * 0x1p-24f) : result;
    return AS(floatn, result | (wide & 0x8000) << 16);
}

INLINE ushortn nearest_half(floatn x)
{
    if (__bt_has_fma())
        return AS(ushortn, CAST(VEC(half), x));
    floatn a = fabs(x);
    uintn bits = AS(uintn, a);
    uintn result = (bits - REBIAS + 0xfff + (bits >> 13 & 1)) >> 13;
    /* The last place of 1/2 is worth as much as that of a denormal half. */
    result = a < 0x1p-14f ? AS(uintn, a + 0.5f) - as_uint(0.5f) : result;
    result = a >= 65520.0f ? (uintn)0x7c00 : result;
    result = a != a ? (uintn)0x7e00 : result;
    return CAST(ushortn, result | (AS(uintn, x) >> 16 & 0x8000));
}

INLINE ushortn narrow(floatn x, enum rounding mode)
{
    ushortn nearest = nearest_half(x);
    floatn back = widen(nearest);
    return AS(ushortn, redirect(AS(VEC(short), nearest), CAST(VEC(short), back > x),
                                CAST(VEC(short), back < x), mode));
}

/* Setting the last bit of an inexact float keeps the second rounding from making a new error. */
INLINE ushortn narrow(doublen x, enum rounding mode)
{
    floatn truncated = JOIN3(convert_, floatn, _rtz)(x);
    intn inexact = CAST(intn, CAST(doublen, truncated) != x) & 1;
    return narrow(AS(floatn, AS(intn, truncated) | inexact), mode);
}

#define LOAD_BITS(space, p)                                                                        \
    BY_WIDTH(*(const space ushort *)(p), VEC(vload)(0, (const space ushort *)(p)))
#define STORE_BITS(space, p, bits)                                                                 \
    BY_WIDTH(*(space ushort *)(p) = bits, VEC(vstore)(bits, 0, (space ushort *)(p)))

#define LOAD_HALF(space, name, stride)                                                             \
    BUILTIN floatn VEC(name)(size_t offset, const space half *p)                                   \
    {                                                                                              \
        return widen(LOAD_BITS(space, p + offset * stride));                                       \
    }

#define STORE_HALF(space, type, mode, name, stride)                                                \
    BUILTIN void JOIN(VEC(name), mode)(type data, size_t offset, space half *p)                    \
    {                                                                                              \
        STORE_BITS(space, p + offset * stride, narrow(data, ROUND##mode));                         \
    }
#define STORE_HALF_IN(mode, ...)                                                                   \
    FOR_EACH_WRITABLE_SPACE(STORE_HALF, floatn, mode, __VA_ARGS__)                                 \
    FOR_EACH_WRITABLE_SPACE(STORE_HALF, doublen, mode, __VA_ARGS__)

FOR_EACH_SPACE(LOAD_HALF, vload_half, WIDTH)
FOR_EACH_SPACE(LOAD_HALF, vloada_half, vec_step(floatn))
FOR_EACH_ROUNDING(STORE_HALF_IN, vstore_half, WIDTH)
FOR_EACH_ROUNDING(STORE_HALF_IN, vstorea_half, vec_step(floatn))
