/* Between a texel's bytes and a colour. The format is a constant in specialised code, where every
 * switch here folds away.
 *
 * "Channels" are a texel's fields in the order of memory, each zero-extended to 32 bits. */
#pragma once

#include "common.h"

/* A clamp in each device's quickest form. A NaN becomes `low`. */
#define LIMITED(type)                                                                              \
    INLINE type limited(type x, type low, type high)                                               \
    {                                                                                              \
        if (__bt_is_gpu())                                                                         \
            return fmin(fmax(x, low), high);                                                       \
        x = x > low ? x : low;                                                                     \
        return x < high ? x : high;                                                                \
    }
LIMITED(float3)
LIMITED(float4)

INLINE uint channel_size(uint format)
{
    switch (BT_IMAGE_TYPE(format)) {
    case CLK_SNORM_INT8:
    case CLK_UNORM_INT8:
    case CLK_SIGNED_INT8:
    case CLK_UNSIGNED_INT8: return 1;
    case CLK_SIGNED_INT32:
    case CLK_UNSIGNED_INT32:
    case CLK_FLOAT: return 4;
    default: return 2;
    }
}

INLINE uint channel_count(uint format)
{
    switch (BT_IMAGE_ORDER(format)) {
    case CLK_R:
    case CLK_A:
    case CLK_INTENSITY:
    case CLK_LUMINANCE:
    case CLK_DEPTH: return 1;
    case CLK_RG:
    case CLK_RA: return 2;
    default: return 4;
    }
}

INLINE uint texel_size(uint format)
{
    return channel_size(format) * channel_count(format);
}

/* ---- Bytes and channels ---- */

/* A host's pointer need not be aligned to a whole texel. */
typedef ushort texel2 __attribute__((aligned(1)));
typedef uint texel4 __attribute__((aligned(1)));
typedef ulong texel8 __attribute__((aligned(1)));
typedef uint4 texel16 __attribute__((aligned(4)));

/* The bytes of the texel `index` places after `base`, in one load. */
HELPER uint4 load_texel(const global uchar *base, int index, uint size)
{
    switch (size) {
    case 1: return (uint4)(base[index], 0, 0, 0);
    case 2: return (uint4)(((const global texel2 *)base)[index], 0, 0, 0);
    case 4: return (uint4)(((const global texel4 *)base)[index], 0, 0, 0);
    case 8: {
        ulong both = ((const global texel8 *)base)[index];
        return (uint4)((uint)both, (uint)(both >> 32), 0, 0);
    }
    default: return ((const global texel16 *)base)[index];
    }
}

/* The same for a small texel and the next one, whose bytes become x and y. */
HELPER uint2 load_two_texels(const global uchar *base, int index, uint size)
{
    ulong both;
    switch (size) {
    case 1: both = *(const global texel2 *)&base[index]; break;
    case 2: both = *(const global texel4 *)&((const global texel2 *)base)[index]; break;
    default: both = *(const global texel8 *)&((const global texel4 *)base)[index];
    }
    return (uint2)((uint)both, (uint)(both >> 8 * size));
}

HELPER void store_texel(global uchar *base, int index, uint size, uint4 words)
{
    switch (size) {
    case 1: base[index] = words.x; break;
    case 2: ((global texel2 *)base)[index] = words.x; break;
    case 4: ((global texel4 *)base)[index] = words.x; break;
    case 8: ((global texel8 *)base)[index] = (ulong)words.y << 32 | words.x; break;
    default: ((global texel16 *)base)[index] = words;
    }
}

HELPER uint4 unpack_channels(uint4 words, uint size)
{
    switch (size) {
    case 1: return words.xxxx >> (uint4)(0, 8, 16, 24) & 0xff;
    case 2: return words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff;
    default: return words;
    }
}

HELPER uint4 pack_channels(uint4 c, uint size)
{
    switch (size) {
    case 1: return (c.x & 0xff) | (c.y & 0xff) << 8 | (c.z & 0xff) << 16 | c.w << 24;
    case 2: return (uint4)((c.x & 0xffff) | c.y << 16, (c.z & 0xffff) | c.w << 16, 0, 0);
    default: return c;
    }
}

/* ---- Channel orders ---- */

/* `one` is the bits of an opaque alpha. */
HELPER uint4 to_rgba(uint4 c, uint format, uint one)
{
    switch (BT_IMAGE_ORDER(format)) {
    case CLK_R:
    case CLK_DEPTH: return (uint4)(c.x, 0, 0, one);
    case CLK_A: return (uint4)(0, 0, 0, c.x);
    case CLK_RG: return (uint4)(c.xy, 0, one);
    case CLK_RA: return (uint4)(c.x, 0, 0, c.y);
    case CLK_INTENSITY: return c.xxxx;
    case CLK_LUMINANCE: return (uint4)(c.xxx, one);
    case CLK_BGRA:
    case CLK_sBGRA: return c.zyxw;
    case CLK_ARGB: return c.yzwx;
    case CLK_ABGR: return c.wzyx;
    default: return c;
    }
}

HELPER uint4 from_rgba(uint4 colour, uint format)
{
    switch (BT_IMAGE_ORDER(format)) {
    case CLK_A: return colour.wwww;
    case CLK_RA: return colour.xwww;
    case CLK_BGRA: return colour.zyxw;
    case CLK_ARGB: return colour.wxyz;
    case CLK_ABGR: return colour.wzyx;
    default: return colour;
    }
}

/* ---- Channel types ---- */

INLINE int4 extend_sign(uint4 channels, uint size)
{
    uint unused = 32 - 8 * size;
    return as_int4(channels << unused) >> unused;
}

/* The channel's value that stands for 1. */
INLINE float full_scale(uint format)
{
    switch (BT_IMAGE_TYPE(format)) {
    case CLK_UNORM_INT8: return UCHAR_MAX;
    case CLK_UNORM_INT16: return USHRT_MAX;
    case CLK_SNORM_INT8: return CHAR_MAX;
    case CLK_SNORM_INT16: return SHRT_MAX;
    default: return 1;
    }
}

/* From and to the range 0 to 255. */
static OUT_OF_LINE float linear_from_srgb(float c)
{
    float curve = native_powr(mad(c - 255, 1 / (255 * 1.055f), 1.0f), 2.4f);
    return c <= 255 * 0.04045f ? c * (1 / 12.92f) : 255 * curve;
}

/* In units of 1 / full_scale(), so that a filter need only scale its result. */
HELPER float4 decode_unscaled(uint4 channels, uint format)
{
    switch (BT_IMAGE_TYPE(format)) {
    case CLK_FLOAT: return as_float4(channels);
    case CLK_HALF_FLOAT: {
        ushort4 halves = convert_ushort4(channels);
        return vload_half4(0, (private half *)&halves);
    }
    case CLK_SNORM_INT8: return convert_float4(max(extend_sign(channels, 1), -CHAR_MAX));
    case CLK_SNORM_INT16: return convert_float4(max(extend_sign(channels, 2), -SHRT_MAX));
    }
    float4 c = convert_float4(as_int4(channels));
    if (BT_IMAGE_ORDER(format) == CLK_sRGBA || BT_IMAGE_ORDER(format) == CLK_sBGRA)
        c.xyz = (float3)(linear_from_srgb(c.x), linear_from_srgb(c.y), linear_from_srgb(c.z));
    return c;
}

INLINE float4 in_rgba(float4 channels, uint format)
{
    return as_float4(to_rgba(as_uint4(channels), format, as_uint(1.0f)));
}

INLINE float4 finish_colour(float4 unscaled, uint format)
{
    float scale = full_scale(format);
    return in_rgba(scale == 1 ? unscaled : unscaled * (1 / scale), format);
}

INLINE float4 decode_float4(uint4 channels, uint format)
{
    return finish_colour(decode_unscaled(channels, format), format);
}

INLINE int4 decode_int4(uint4 channels, uint format)
{
    return as_int4(to_rgba(as_uint4(extend_sign(channels, channel_size(format))), format, 1));
}

INLINE uint4 decode_uint4(uint4 channels, uint format)
{
    return to_rgba(channels, format, 1);
}

/* These leave the channels in RGBA order, and may leave high bits set. */

HELPER uint4 encode(float4 colour, uint format)
{
    float scale = full_scale(format), lowest = 0;
    switch (BT_IMAGE_TYPE(format)) {
    case CLK_FLOAT: return as_uint4(colour);
    case CLK_HALF_FLOAT: {
        ushort4 halves;
        vstore_half4(colour, 0, (private half *)&halves);
        return convert_uint4(halves);
    }
    case CLK_SNORM_INT8:
    case CLK_SNORM_INT16: colour = colour == colour ? colour : 0, lowest = -scale - 1;
    }
    float4 c = colour * scale;
    return as_uint4(convert_int4_rte(limited(c, (float4)lowest, (float4)scale)));
}

INLINE uint4 encode(int4 colour, uint format)
{
    int highest = INT_MAX >> (32 - 8 * channel_size(format));
    return as_uint4(clamp(colour, ~highest, highest));
}

INLINE uint4 encode(uint4 colour, uint format)
{
    return min(colour, UINT_MAX >> (32 - 8 * channel_size(format)));
}
