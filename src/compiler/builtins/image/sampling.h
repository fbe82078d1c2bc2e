/* From coordinates to texels. No coordinate, however wild, reaches memory outside the image. */
#pragma once

#include "texel.h"

/* An image, or one layer of an array. All of it but `layer` is the same for every work-item. */
struct image {
    constant struct bt_image_view *view;
    uint format;
    int layer;
    bool has_slices;
    int dimensions;
};
#define IMAGE const private struct image *image

INLINE int3 size_of(IMAGE)
{
    return (int3)(image->view->width, image->view->height, image->view->depth);
}

INLINE bool is_inside(IMAGE, int3 at)
{
    uint3 size = as_uint3(size_of(image));
    return ((uint)at.x < size.x) & (image->dimensions < 2 || (uint)at.y < size.y) &
           (image->dimensions < 3 || (uint)at.z < size.z);
}

INLINE int slice_index(IMAGE, int z)
{
    return image->dimensions < 3 ? image->layer : z;
}

/* A GPU's copy is aligned, and the mask says so. */
INLINE global uchar *slice_of(IMAGE, int3 at)
{
    global uchar *slice =
        (global uchar *)image->view->address + slice_index(image, at.z) * image->view->slice_pitch;
    return __bt_is_gpu() ? (global uchar *)((size_t)slice & -(size_t)texel_size(image->format))
                         : slice;
}

/* A slice spans fewer than 2^31 texels, and 32-bit indices halve the cost of a gather. */
INLINE int index_in_slice(IMAGE, int3 at)
{
    int row_length = image->view->row_pitch >> ctz(texel_size(image->format));
    return image->dimensions < 2 ? at.x : at.y * row_length + at.x;
}

/* Outside the image a texel of zeros decodes as the border colour. */
INLINE uint4 read_channels(IMAGE, int3 at, bool has_border)
{
    uint4 words = 0;
    if (!has_border || is_inside(image, at))
        words =
            load_texel(slice_of(image, at), index_in_slice(image, at), texel_size(image->format));
    return unpack_channels(words, channel_size(image->format));
}

INLINE void write_channels(IMAGE, int3 at, uint4 rgba)
{
    uint4 words = pack_channels(from_rgba(rgba, image->format), channel_size(image->format));
    if (is_inside(image, at))
        store_texel(slice_of(image, at), index_in_slice(image, at), texel_size(image->format),
                    words);
}

/* ---- Samplers ---- */

enum { ADDRESS_MASK = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_MIRRORED_REPEAT };

/* Where a sampler that does not filter comes to. */
struct place {
    int3 at;
    bool has_border;
};

/* Integer coordinates are neither normalised nor filtered. */
INLINE struct place nearest_place(IMAGE, uint sampler, int3 at)
{
    uint mode = sampler & ADDRESS_MASK;
    bool has_border = mode == CLK_ADDRESS_CLAMP || mode == CLK_ADDRESS_NONE;
    return (struct place){has_border ? at : clamp(at, 0, size_of(image) - 1), has_border};
}

HELPER float3 in_texels(float3 at, int3 size, uint sampler)
{
    switch (sampler & ADDRESS_MASK) {
    case CLK_ADDRESS_REPEAT: at -= floor(at); break;
    case CLK_ADDRESS_MIRRORED_REPEAT: at = fabs(at - 2 * rint(0.5f * at)); break;
    }
    return sampler & CLK_NORMALIZED_COORDS_TRUE ? at * convert_float3(size) : at;
}

/* Far enough out that the next texel is outside too. */
INLINE float3 within_reach(float3 at, int3 size)
{
    return limited(at, (float3)-2, convert_float3(size));
}

HELPER int3 wrap(int3 at, int3 size, uint sampler)
{
    switch (sampler & ADDRESS_MASK) {
    case CLK_ADDRESS_CLAMP: return at;
    case CLK_ADDRESS_REPEAT: return at < 0 ? size - 1 : at >= size ? 0 : at;
    default: return clamp(at, 0, size - 1);
    }
}

INLINE struct place nearest_place(IMAGE, uint sampler, float3 at)
{
    int3 size = size_of(image);
    int3 texel = convert_int3(floor(within_reach(in_texels(at, size, sampler), size)));
    return (struct place){wrap(texel, size, sampler),
                          (sampler & ADDRESS_MASK) == CLK_ADDRESS_CLAMP};
}

/* The texels on either side of a point, in each dimension, and the weight of the upper one. */
struct footprint {
    int3 lower, upper;
    float3 weight;
    bool has_border;
    bool in_pairs; /* one load gets both texels of a row, which halves a CPU's gathering */
};
#define FOOTPRINT const private struct footprint *footprint

/* The short form would turn an infinite texel into a NaN, and overflow between large ones. */
INLINE float4 blend(IMAGE, float4 lower, float4 upper, float weight)
{
    if (full_scale(image->format) > 1)
        return mad(upper - lower, weight, lower);
    return mad(upper, weight, lower * (1 - weight));
}

/* Both texels of a row lie among the two from `first` on, or in the border. */
INLINE uint2 read_pair(IMAGE, FOOTPRINT, int y, int z)
{
    int2 x = (int2)(footprint->lower.x, footprint->upper.x);
    int3 first = (int3)(clamp(x.s0, 0, image->view->width - 2), y, z);
    uint2 pair = 0;
    if (!footprint->has_border || is_inside(image, first))
        pair = load_two_texels(slice_of(image, first), index_in_slice(image, first),
                               texel_size(image->format));
    pair = x == first.x ? pair.s00 : pair.s11;
    return footprint->has_border ? (as_uint2(x - first.x) < 2 ? pair : 0) : pair;
}

INLINE float4 filter_row(IMAGE, FOOTPRINT, int y, int z)
{
    uint4 lower, upper;
    if (footprint->in_pairs) {
        uint2 words = read_pair(image, footprint, y, z);
        lower = unpack_channels((uint4)(words.s0, 0, 0, 0), channel_size(image->format));
        upper = unpack_channels((uint4)(words.s1, 0, 0, 0), channel_size(image->format));
    } else {
        lower = read_channels(image, (int3)(footprint->lower.x, y, z), footprint->has_border);
        upper = read_channels(image, (int3)(footprint->upper.x, y, z), footprint->has_border);
    }
    return blend(image, decode_unscaled(lower, image->format),
                 decode_unscaled(upper, image->format), footprint->weight.x);
}

INLINE float4 filter_slice(IMAGE, FOOTPRINT, int z)
{
    float4 lower = filter_row(image, footprint, footprint->lower.y, z);
    if (image->dimensions < 2)
        return lower;
    return blend(image, lower, filter_row(image, footprint, footprint->upper.y, z),
                 footprint->weight.y);
}

/* ---- A GPU's texture units, which clamp to the edges of all slices together ---- */

INLINE bool has_texture(IMAGE)
{
    return __bt_is_gpu() && image->format & BT_IMAGE_IS_TEXTURE;
}

/* Only across a seam does repeating differ from clamping, once the point is within the image. */
INLINE bool suits_texture(IMAGE, uint sampler, float3 point)
{
    float3 last = convert_float3(size_of(image)) - 0.5f;
    bool is_off_seam = (point.x >= 0.5f) & (point.x <= last.x) &
                       (image->dimensions < 2 || (point.y >= 0.5f) & (point.y <= last.y));
    return has_texture(image) && ((sampler & ADDRESS_MASK) != CLK_ADDRESS_REPEAT || is_off_seam);
}

/* The weight of the texels that are not the border's, along one dimension. */
INLINE float coverage(float at, float size)
{
    return clamp(fmin(at + 0.5f, size + 0.5f - at), 0.0f, 1.0f);
}

INLINE float4 filter_texture(IMAGE, FOOTPRINT, float3 point, int z)
{
    float3 size = convert_float3(size_of(image));
    float row = point.y;
    if (image->has_slices)
        row = mad(slice_index(image, z), size.y, clamp(row, 0.5f, size.y - 0.5f));
    float4 colour = __bt_gpu_texture(image->view->texture, point.x, row);
    if (!footprint->has_border)
        return colour;

    float weight = is_inside(image, (int3)(0, 0, z)) ? coverage(point.x, size.x) : 0;
    weight *= image->dimensions < 2 ? 1 : coverage(point.y, size.y);
    return weight > 0 ? colour * weight : 0; /* a half may be infinite */
}

INLINE float4 sample_texture(IMAGE, FOOTPRINT, float3 point)
{
    float4 sum = filter_texture(image, footprint, point, footprint->lower.z);
    if (image->dimensions == 3)
        sum = blend(image, sum, filter_texture(image, footprint, point, footprint->upper.z),
                    footprint->weight.z);
    return in_rgba(sum, image->format);
}

/* ---- Choosing ---- */

INLINE float4 sample_linear(IMAGE, uint sampler, float3 at)
{
    int3 size = size_of(image);
    float3 point = in_texels(at, size, sampler), centred = point - 0.5f, whole = floor(centred);
    int3 lower = convert_int3(within_reach(whole, size));
    struct footprint footprint = {
        .lower = wrap(lower, size, sampler),
        .upper = wrap(lower + 1, size, sampler),
        .weight = centred - whole,
        .has_border = (sampler & ADDRESS_MASK) == CLK_ADDRESS_CLAMP,
        .in_pairs = !__bt_is_gpu() && texel_size(image->format) <= 4 && size.x > 1 &&
                    (sampler & ADDRESS_MASK) != CLK_ADDRESS_REPEAT,
    };
    if (suits_texture(image, sampler, point))
        return sample_texture(image, &footprint, point);

    float4 sum = filter_slice(image, &footprint, footprint.lower.z);
    if (image->dimensions == 3)
        sum = blend(image, sum, filter_slice(image, &footprint, footprint.upper.z),
                    footprint.weight.z);
    return finish_colour(sum, image->format);
}

/* Unpacking four bytes takes longer than a texture unit does. */
INLINE float4 read_colour(IMAGE, struct place place)
{
    if (!has_texture(image) || BT_IMAGE_TYPE(image->format) != CLK_UNORM_INT8 ||
        channel_count(image->format) < 4)
        return decode_float4(read_channels(image, place.at, place.has_border), image->format);

    int row = slice_index(image, place.at.z) * image->view->height + place.at.y;
    float4 colour = 0;
    if (!place.has_border || is_inside(image, place.at))
        colour = __bt_gpu_texture_texel(image->view->texture, place.at.x, row);
    return in_rgba(colour, image->format);
}

/* Only floating-point colours at floating-point coordinates are ever filtered. */

#define SAMPLE_INTEGERS(colour, coordinate)                                                        \
    INLINE colour sample_##colour(IMAGE, uint sampler, coordinate at)                              \
    {                                                                                              \
        struct place place = nearest_place(image, sampler, at);                                    \
        return decode_##colour(read_channels(image, place.at, place.has_border), image->format);   \
    }
SAMPLE_INTEGERS(int4, int3)
SAMPLE_INTEGERS(uint4, int3)
SAMPLE_INTEGERS(int4, float3)
SAMPLE_INTEGERS(uint4, float3)

INLINE float4 sample_float4(IMAGE, uint sampler, int3 at)
{
    return read_colour(image, nearest_place(image, sampler, at));
}

INLINE float4 sample_float4(IMAGE, uint sampler, float3 at)
{
    if (sampler & CLK_FILTER_LINEAR)
        return sample_linear(image, sampler, at);
    return read_colour(image, nearest_place(image, sampler, at));
}

/* ---- Arrays ---- */

INLINE int nearest_layer(constant struct bt_image_view *view, int layer)
{
    return clamp(layer, 0, view->layers - 1);
}

INLINE int nearest_layer(constant struct bt_image_view *view, float layer)
{
    return nearest_layer(view, convert_int_sat_rte(layer));
}
