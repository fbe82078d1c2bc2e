/* The image functions, for every type of image and access. */
#include "image/sampling.h"

/* ---- Shapes: how many dimensions, and which coordinates are the position and the layer ---- */

#define DIMENSIONS_1d 1
#define COORDINATE_1d(type) type
#define POSITION_1d(type, c) (type##3)(c, 0, 0)
#define LAYER_1d(view, c) 0
#define HAS_SLICES_1d false

#define DIMENSIONS_1d_array 1
#define COORDINATE_1d_array(type) type##2
#define POSITION_1d_array(type, c) (type##3)(c.x, 0, 0)
#define LAYER_1d_array(view, c) nearest_layer(view, c.y)
#define HAS_SLICES_1d_array true

#define DIMENSIONS_2d 2
#define COORDINATE_2d(type) type##2
#define POSITION_2d(type, c) (type##3)(c, 0)
#define LAYER_2d(view, c) 0
#define HAS_SLICES_2d false

#define DIMENSIONS_2d_array 2
#define COORDINATE_2d_array(type) type##4
#define POSITION_2d_array(type, c) (type##3)(c.xy, 0)
#define LAYER_2d_array(view, c) nearest_layer(view, c.z)
#define HAS_SLICES_2d_array true

#define DIMENSIONS_3d 3
#define COORDINATE_3d(type) type##4
#define POSITION_3d(type, c) c.xyz
#define LAYER_3d(view, c) 0
#define HAS_SLICES_3d true

#define OPEN(handle, shape, c)                                                                     \
    {                                                                                              \
        .view = __bt_image_view(handle),                                                           \
        .format = __bt_image_format(handle),                                                       \
        .layer = LAYER_##shape(__bt_image_view(handle), c),                                        \
        .has_slices = HAS_SLICES_##shape,                                                          \
        .dimensions = DIMENSIONS_##shape,                                                          \
    }

/* ---- Reading and writing. A depth image's `result` is the first `part` of a colour. ---- */

#define READ_SAMPLED(suffix, colour, result, part, type, shape, coordinate)                        \
    BUILTIN result read_image##suffix(read_only type handle, sampler_t sampler,                    \
                                      COORDINATE_##shape(coordinate) c)                            \
    {                                                                                              \
        struct image image = OPEN(handle, shape, c);                                               \
        return sample_##colour(&image, __bt_sampler_bits(sampler),                                 \
                               POSITION_##shape(coordinate, c))                                    \
            .part;                                                                                 \
    }

#define READ(suffix, colour, result, part, type, shape)                                            \
    BUILTIN result read_image##suffix(type handle, COORDINATE_##shape(int) c)                      \
    {                                                                                              \
        struct image image = OPEN(handle, shape, c);                                               \
        return sample_##colour(&image, CLK_ADDRESS_NONE, POSITION_##shape(int, c)).part;           \
    }

#define WRITE(suffix, colour, result, part, type, shape)                                           \
    BUILTIN void write_image##suffix(type handle, COORDINATE_##shape(int) c, result value)         \
    {                                                                                              \
        struct image image = OPEN(handle, shape, c);                                               \
        write_channels(&image, POSITION_##shape(int, c), encode((colour)value, image.format));     \
    }

/* Halves go through the functions for floats. */
#define READ_SAMPLED_HALVES(type, shape, coordinate)                                               \
    BUILTIN half4 read_imageh(read_only type handle, sampler_t sampler,                            \
                              COORDINATE_##shape(coordinate) c)                                    \
    {                                                                                              \
        return convert_half4(read_imagef(handle, sampler, c));                                     \
    }

#define READ_HALVES(type, shape)                                                                   \
    BUILTIN half4 read_imageh(type handle, COORDINATE_##shape(int) c)                              \
    {                                                                                              \
        return convert_half4(read_imagef(handle, c));                                              \
    }

#define WRITE_HALVES(type, shape)                                                                  \
    BUILTIN void write_imageh(type handle, COORDINATE_##shape(int) c, half4 value)                 \
    {                                                                                              \
        write_imagef(handle, c, convert_float4(value));                                            \
    }

#define COLOURS(F, ...)                                                                            \
    F(f, float4, float4, xyzw, __VA_ARGS__)                                                        \
    F(i, int4, int4, xyzw, __VA_ARGS__)                                                            \
    F(ui, uint4, uint4, xyzw, __VA_ARGS__)                                                         \
    F                                                                                              \
    ##_HALVES(__VA_ARGS__)
#define DEPTHS(F, ...) F(f, float4, float, x, __VA_ARGS__)

/* ---- Queries ---- */

#define QUERY(result, name, type, value)                                                           \
    BUILTIN result get_image_##name(type handle)                                                   \
    {                                                                                              \
        __attribute__((unused)) constant struct bt_image_view *view = __bt_image_view(handle);     \
        return value;                                                                              \
    }

#define QUERIES_1d(type)                                                                           \
    DECLARE_IMAGE_PRIMITIVES(type)                                                                 \
    QUERY(int, channel_order, type, BT_IMAGE_ORDER(__bt_image_format(handle)))                     \
    QUERY(int, channel_data_type, type, BT_IMAGE_TYPE(__bt_image_format(handle)))                  \
    QUERY(int, width, type, view->width)
#define QUERIES_2d(type)                                                                           \
    QUERIES_1d(type)                                                                               \
    QUERY(int, height, type, view->height)                                                         \
    QUERY(int2, dim, type, (int2)(view->width, view->height))
#define QUERIES_3d(type)                                                                           \
    QUERIES_1d(type)                                                                               \
    QUERY(int, height, type, view->height)                                                         \
    QUERY(int, depth, type, view->depth)                                                           \
    QUERY(int4, dim, type, (int4)(view->width, view->height, view->depth, 0))
#define QUERIES_1d_array(type)                                                                     \
    QUERIES_1d(type)                                                                               \
    QUERY(size_t, array_size, type, view->layers)
#define QUERIES_2d_array(type)                                                                     \
    QUERIES_2d(type)                                                                               \
    QUERY(size_t, array_size, type, view->layers)

/* ---- Types ---- */

#define QUERIES(type, shape) QUERIES_##shape(type)
#define UNSAMPLED_IMAGE(type, shape, VALUES)                                                       \
    QUERIES(read_only type, shape)                                                                 \
    QUERIES(write_only type, shape)                                                                \
    QUERIES(read_write type, shape)                                                                \
    VALUES(READ, read_only type, shape)                                                            \
    VALUES(READ, read_write type, shape)                                                           \
    VALUES(WRITE, write_only type, shape)                                                          \
    VALUES(WRITE, read_write type, shape)

#define SAMPLED_IMAGE(type, shape, VALUES)                                                         \
    UNSAMPLED_IMAGE(type, shape, VALUES)                                                           \
    VALUES(READ_SAMPLED, type, shape, int)                                                         \
    VALUES(READ_SAMPLED, type, shape, float)

UNSAMPLED_IMAGE(image1d_buffer_t, 1d, COLOURS)
SAMPLED_IMAGE(image1d_t, 1d, COLOURS)
SAMPLED_IMAGE(image1d_array_t, 1d_array, COLOURS)
SAMPLED_IMAGE(image2d_t, 2d, COLOURS)
SAMPLED_IMAGE(image2d_array_t, 2d_array, COLOURS)
SAMPLED_IMAGE(image2d_depth_t, 2d, DEPTHS)
SAMPLED_IMAGE(image2d_array_depth_t, 2d_array, DEPTHS)
SAMPLED_IMAGE(image3d_t, 3d, COLOURS)
