#include "core/memory/image_format.h"

#include <CL/cl_half.h>
#include <fenv.h>
#include <math.h>
#include <string.h>

/* Sets of channel types, which are consecutive from CL_SNORM_INT8. */
#define TYPE(type) (1u << ((type) - CL_SNORM_INT8))
enum {
    BYTES =
        TYPE(CL_UNORM_INT8) | TYPE(CL_SNORM_INT8) | TYPE(CL_SIGNED_INT8) | TYPE(CL_UNSIGNED_INT8),
    REALS = TYPE(CL_UNORM_INT8) | TYPE(CL_SNORM_INT8) | TYPE(CL_UNORM_INT16) |
            TYPE(CL_SNORM_INT16) | TYPE(CL_HALF_FLOAT) | TYPE(CL_FLOAT),
    PLAIN = BYTES | REALS | TYPE(CL_SIGNED_INT16) | TYPE(CL_SIGNED_INT32) |
            TYPE(CL_UNSIGNED_INT16) | TYPE(CL_UNSIGNED_INT32),
    PACKED_RGB = TYPE(CL_UNORM_SHORT_565) | TYPE(CL_UNORM_SHORT_555) | TYPE(CL_UNORM_INT_101010),
};

static const struct order {
    cl_channel_order name;
    const char *channels; /* the component of a colour that each holds, in the order of memory */
    unsigned supported;   /* types */
    unsigned unsupported; /* further types that are valid */
} orders[] = {
    {CL_RGBA, "rgba", PLAIN, TYPE(CL_UNORM_INT_101010_2)},
    {CL_R, "r", PLAIN, 0},
    {CL_A, "a", PLAIN, 0},
    {CL_RG, "rg", PLAIN, 0},
    {CL_RA, "ra", PLAIN, 0},
    {CL_BGRA, "bgra", BYTES, 0},
    {CL_ARGB, "argb", BYTES, 0},
    {CL_ABGR, "abgr", BYTES, 0},
    {CL_INTENSITY, "r", REALS, 0},
    {CL_LUMINANCE, "r", REALS, 0},
    {CL_DEPTH, "r", TYPE(CL_UNORM_INT16) | TYPE(CL_FLOAT), 0},
    {CL_sRGBA, "rgba", TYPE(CL_UNORM_INT8), 0},
    {CL_sBGRA, "bgra", TYPE(CL_UNORM_INT8), 0},
    {CL_Rx, .unsupported = PLAIN},
    {CL_RGx, .unsupported = PLAIN},
    {CL_RGB, .unsupported = PACKED_RGB},
    {CL_RGBx, .unsupported = PACKED_RGB},
    {CL_sRGB, .unsupported = TYPE(CL_UNORM_INT8)},
    {CL_sRGBx, .unsupported = TYPE(CL_UNORM_INT8)},
};

static const struct order *order_of(cl_image_format format)
{
    static const struct order unknown;
    for (size_t i = 0; i < BT_COUNT(orders); i++) {
        if (orders[i].name == format.image_channel_order)
            return &orders[i];
    }
    return &unknown;
}

static bool has_type(unsigned types, cl_image_format format)
{
    cl_channel_type type = format.image_channel_data_type;
    return type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2 && types & TYPE(type);
}

static bool is_srgb(cl_image_format format)
{
    return format.image_channel_order == CL_sRGBA || format.image_channel_order == CL_sBGRA;
}

bool bt_format_is_valid(cl_image_format format)
{
    const struct order *order = order_of(format);
    return has_type(order->supported | order->unsupported, format);
}

bool bt_format_is_supported(cl_image_format format, cl_mem_object_type type, cl_mem_flags flags)
{
    if (is_srgb(format) && (!(flags & CL_MEM_READ_ONLY) || flags & CL_MEM_KERNEL_READ_AND_WRITE))
        return false;
    if (format.image_channel_order == CL_DEPTH && type != CL_MEM_OBJECT_IMAGE2D &&
        type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return false;
    return has_type(order_of(format)->supported, format);
}

cl_uint bt_list_formats(cl_mem_object_type type, cl_mem_flags flags, cl_image_format *formats,
                        cl_uint capacity)
{
    cl_uint count = 0;
    for (size_t i = 0; i < BT_COUNT(orders); i++) {
        for (cl_channel_type channel = CL_SNORM_INT8; channel <= CL_FLOAT; channel++) {
            cl_image_format format = {orders[i].name, channel};
            if (bt_format_is_supported(format, type, flags) && count++ < capacity)
                formats[count - 1] = format;
        }
    }
    return count;
}

static size_t channel_size(cl_image_format format)
{
    if (has_type(BYTES, format))
        return 1;
    return has_type(TYPE(CL_SIGNED_INT32) | TYPE(CL_UNSIGNED_INT32) | TYPE(CL_FLOAT), format) ? 4
                                                                                              : 2;
}

unsigned bt_channel_count(cl_image_format format)
{
    return strlen(order_of(format)->channels);
}

size_t bt_pixel_size(cl_image_format format)
{
    return bt_channel_count(format) * channel_size(format);
}

static cl_channel_order plain_order(cl_channel_order order)
{
    switch (order) {
    case CL_sRGBA: return CL_RGBA;
    case CL_sBGRA: return CL_BGRA;
    case CL_DEPTH: return CL_R;
    default: return order;
    }
}

bool bt_formats_are_compatible(cl_image_format a, cl_image_format b)
{
    return a.image_channel_data_type == b.image_channel_data_type &&
           plain_order(a.image_channel_order) == plain_order(b.image_channel_order);
}

/* ---- Packing ---- */

union component {
    cl_float real;
    cl_int integer;
    cl_uint natural;
};

static cl_int normalise(float value, float least, float scale)
{
    return isnan(value) ? 0 : (cl_int)roundevenf(fminf(fmaxf(value, least), 1) * scale);
}

static float linear_to_srgb(float value)
{
    if (isnan(value))
        return 0;
    return value < 0.0031308f ? 12.92f * fmaxf(value, 0)
                              : 1.055f * powf(fminf(value, 1), 1 / 2.4f) - 0.055f;
}

static cl_uint pack_channel(cl_channel_type type, union component value)
{
    switch (type) {
    case CL_UNORM_INT8: return normalise(value.real, 0, UINT8_MAX);
    case CL_UNORM_INT16: return normalise(value.real, 0, UINT16_MAX);
    case CL_SNORM_INT8: return normalise(value.real, -1, INT8_MAX);
    case CL_SNORM_INT16: return normalise(value.real, -1, INT16_MAX);
    case CL_SIGNED_INT8: return BT_MAX(INT8_MIN, BT_MIN(value.integer, INT8_MAX));
    case CL_SIGNED_INT16: return BT_MAX(INT16_MIN, BT_MIN(value.integer, INT16_MAX));
    case CL_UNSIGNED_INT8: return BT_MIN(value.natural, UINT8_MAX);
    case CL_UNSIGNED_INT16: return BT_MIN(value.natural, UINT16_MAX);
    case CL_HALF_FLOAT: return cl_half_from_float(value.real, CL_HALF_RTE);
    default: return value.natural;
    }
}

static __attribute__((noinline)) void pack_pixel(cl_image_format format, const void *colour,
                                                 void *pixel)
{
    static const char components[] = "rgba";
    const char *channels = order_of(format)->channels;
    size_t size = channel_size(format);

    for (size_t i = 0; channels[i]; i++) {
        union component value;
        size_t index = strchr(components, channels[i]) - components;
        memcpy(&value, (const char *)colour + index * sizeof value, sizeof value);
        if (is_srgb(format) && channels[i] != 'a')
            value.real = linear_to_srgb(value.real);

        cl_uint bits = pack_channel(format.image_channel_data_type, value);
        memcpy((char *)pixel + i * size, &bits, size); /* little-endian */
    }
}

/* The host's thread may trap, or round another way. No arithmetic may move past the change. */
void bt_pack_pixel(cl_image_format format, const void *colour, void *pixel)
{
    fenv_t hosts;
    fegetenv(&hosts);
    fesetenv(FE_DFL_ENV);
    pack_pixel(format, colour, pixel);
    fesetenv(&hosts);
}
