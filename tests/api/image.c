/* Images and samplers, as the host sees them. */
#include "support/support.h"

#include <math.h>
#include <string.h>

CL_SUITE(image);

#define IMAGE_INFO(type, image, name) CL_INFO(type, clGetImageInfo, image, name)
#define AT(x, y, z) ((size_t[]){x, y, z})
#define PLANE(width, height, ...)                                                                  \
    (&(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, width, height, __VA_ARGS__})

static const cl_image_format words = {CL_R, CL_UNSIGNED_INT32}, rgba = {CL_RGBA, CL_UNORM_INT8};

/* Each with its extents in the order that origins and regions have. */
static const struct shape {
    cl_image_desc desc;
    size_t extent[3];
} shapes[] = {
    {{CL_MEM_OBJECT_IMAGE1D, .image_width = 7}, {7, 1, 1}},
    {{CL_MEM_OBJECT_IMAGE1D_ARRAY, 7, .image_array_size = 5}, {7, 5, 1}},
    {{CL_MEM_OBJECT_IMAGE2D, 7, .image_height = 5}, {7, 5, 1}},
    {{CL_MEM_OBJECT_IMAGE2D_ARRAY, 7, 5, .image_array_size = 3}, {7, 5, 3}},
    {{CL_MEM_OBJECT_IMAGE3D, 7, 5, .image_depth = 3}, {7, 5, 3}},
};

enum { MAX_PIXELS = 7 * 5 * 3 };

static cl_mem make_image(cl_mem_flags flags, cl_image_format format, const cl_image_desc *desc,
                         void *pixels)
{
    return KEEP(CL_MAKE(clCreateImage, cl.context, flags, &format, desc, pixels));
}

/* Each pixel holds `first` plus its index. */
static cl_mem numbered_image(const struct shape *shape, cl_uint first, cl_uint pixels[MAX_PIXELS])
{
    for (cl_uint i = 0; i < MAX_PIXELS; i++)
        pixels[i] = first + i;
    return make_image(CL_MEM_COPY_HOST_PTR, words, &shape->desc, pixels);
}

static void read_image(cl_mem image, const size_t *origin, const size_t *region, void *pixels)
{
    CL_OK(
        clEnqueueReadImage(cl.queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL));
}

static size_t index_in(const size_t *origin, const size_t *region, size_t pixel)
{
    size_t x = pixel % region[0], y = pixel / region[0] % region[1],
           z = pixel / region[0] / region[1];
    return ((origin[2] + z) * 5 + origin[1] + y) * 7 + origin[0] + x;
}

Test(image, copies_between_every_two_types_move_just_their_region)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 8 * BT_COUNT(shapes) * BT_COUNT(shapes); round++) {
        const struct shape *from = &shapes[round % BT_COUNT(shapes)];
        const struct shape *to = &shapes[round / BT_COUNT(shapes) % BT_COUNT(shapes)];
        cl_uint source[MAX_PIXELS], expected[MAX_PIXELS], actual[MAX_PIXELS];
        cl_mem src = numbered_image(from, 1000, source), dst = numbered_image(to, 0, expected);

        size_t region[3], src_origin[3], dst_origin[3];
        for (int axis = 0; axis < 3; axis++) {
            region[axis] = 1 + next_random(&seed) % BT_MIN(from->extent[axis], to->extent[axis]);
            src_origin[axis] = next_random(&seed) % (from->extent[axis] - region[axis] + 1);
            dst_origin[axis] = next_random(&seed) % (to->extent[axis] - region[axis] + 1);
        }
        for (size_t i = 0; i < region[0] * region[1] * region[2]; i++)
            expected[index_in(dst_origin, region, i)] = source[index_in(src_origin, region, i)];

        CL_OK(
            clEnqueueCopyImage(cl.queue, src, dst, src_origin, dst_origin, region, 0, NULL, NULL));
        read_image(dst, AT(0, 0, 0), to->extent, actual);
        cr_assert_arr_eq(actual, expected, 4 * to->extent[0] * to->extent[1] * to->extent[2]);
    }
}

Test(image, pixels_pass_through_a_buffer_packed)
{
    cl_uint pixels[MAX_PIXELS], packed[5];
    cl_mem image = numbered_image(&shapes[4], 0, pixels), buffer = make_buffer(sizeof packed, NULL);
    CL_OK(clEnqueueCopyImageToBuffer(cl.queue, image, buffer, AT(1, 2, 1), AT(2, 1, 2), 4, 0, NULL,
                                     NULL));
    read_buffer(buffer, packed, sizeof packed);
    cr_assert_arr_eq(packed, ((cl_uint[]){0, 50, 51, 85, 86}), sizeof packed);

    CL_OK(clEnqueueCopyBufferToImage(cl.queue, buffer, image, 8, AT(0, 0, 0), AT(1, 3, 1), 0, NULL,
                                     NULL));
    read_image(image, AT(0, 0, 0), AT(1, 5, 1), packed);
    cr_assert_arr_eq(packed, ((cl_uint[]){51, 85, 86, 21, 28}), sizeof packed);
    CL_FAILS(clEnqueueCopyImageToBuffer(cl.queue, image, buffer, AT(0, 0, 0), AT(5, 1, 1), 4, 0,
                                        NULL, NULL),
             CL_INVALID_VALUE);
}

Test(image, the_hosts_pitches_are_obeyed)
{
    cl_uint padded[2][3][4] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, pixels[8];
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D,  2, 2, 2, .image_row_pitch = 16,
                          .image_slice_pitch = 48};
    cl_mem copied = make_image(CL_MEM_COPY_HOST_PTR, words, &desc, padded);
    read_image(copied, AT(0, 0, 0), AT(2, 2, 2), pixels);
    cr_assert_arr_eq(pixels, ((cl_uint[]){1, 2, 3, 4, 5, 6, 7, 8}), sizeof pixels);

    cl_mem lent = make_image(CL_MEM_USE_HOST_PTR, words, &desc, padded);
    CL_OK(clEnqueueWriteImage(cl.queue, lent, CL_TRUE, AT(1, 1, 0), AT(1, 1, 2), 4, 24, pixels, 0,
                              NULL, NULL));

    size_t row_pitch, slice_pitch;
    void *mapped = CL_MAKE(clEnqueueMapImage, cl.queue, lent, CL_TRUE, CL_MAP_READ, AT(1, 1, 0),
                           AT(1, 1, 2), &row_pitch, &slice_pitch, 0, NULL, NULL);
    cr_assert(mapped == &padded[0][1][1] && row_pitch == 16 && slice_pitch == 48);
    cr_assert(padded[0][1][1] == 1 && padded[1][1][1] == 7);
    CL_OK(clEnqueueUnmapMemObject(cl.queue, lent, mapped, 0, NULL, NULL));
}

Test(image, queries_give_zero_for_dimensions_that_a_type_lacks)
{
    static const cl_image_info names[] = {CL_IMAGE_WIDTH,     CL_IMAGE_HEIGHT,
                                          CL_IMAGE_DEPTH,     CL_IMAGE_ARRAY_SIZE,
                                          CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH};
    static const size_t expected[][BT_COUNT(names)] = {{7, 0, 0, 0, 28, 0},
                                                       {7, 0, 0, 5, 28, 28},
                                                       {7, 5, 0, 0, 28, 0},
                                                       {7, 5, 0, 3, 28, 140},
                                                       {7, 5, 3, 0, 28, 140}};
    for (size_t i = 0; i < BT_COUNT(shapes); i++) {
        cl_mem image = make_image(0, rgba, &shapes[i].desc, NULL);
        for (size_t j = 0; j < BT_COUNT(names); j++)
            cr_assert_eq(IMAGE_INFO(size_t, image, names[j]), expected[i][j],
                         "shape %zu, query %zu", i, j);
    }
}

Test(image, a_fill_converts_its_colour_to_the_format)
{
    const struct {
        cl_image_format format;
        const void *colour, *pixel;
    } cases[] = {
        {{CL_RGBA, CL_UNORM_INT8}, (float[]){0.5f, 2, -1, NAN}, (cl_uchar[]){128, 255, 0, 0}},
        {{CL_BGRA, CL_SNORM_INT8}, (float[]){1, -2, 0.5f, 0}, (cl_char[]){64, -127, 127, 0}},
        {{CL_ARGB, CL_UNSIGNED_INT8}, (cl_uint[]){1, 2, 300, 4}, (cl_uchar[]){4, 1, 2, 255}},
        {{CL_RA, CL_SIGNED_INT16}, (cl_int[]){-40000, 0, 0, 40000}, (cl_short[]){-32768, 32767}},
        {{CL_A, CL_FLOAT}, (float[]){1, 2, 3, 4}, (float[]){4}},
        {{CL_RG, CL_HALF_FLOAT}, (float[]){1, -1e9f, 0, 0}, (cl_half[]){0x3c00, 0xfc00}},
        {{CL_DEPTH, CL_UNORM_INT16}, (float[]){0.25f}, (cl_ushort[]){16384}},
        {{CL_sRGBA, CL_UNORM_INT8},
         (float[]){0.5f, 0.002f, 1, 0.5f},
         (cl_uchar[]){188, 7, 255, 128}},
    };
    for (size_t i = 0; i < BT_COUNT(cases); i++) {
        char pixels[3 * 2 * 4] = {0}, expected[sizeof pixels] = {0};
        cl_mem image = make_image(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, cases[i].format,
                                  PLANE(3, 2, .buffer = NULL), pixels);
        size_t size = IMAGE_INFO(size_t, image, CL_IMAGE_ELEMENT_SIZE);
        memcpy(expected + 1 * size, cases[i].pixel, size);
        memcpy(expected + 4 * size, cases[i].pixel, size);

        CL_OK(clEnqueueFillImage(cl.queue, image, cases[i].colour, AT(1, 0, 0), AT(1, 2, 1), 0,
                                 NULL, NULL));
        read_image(image, AT(0, 0, 0), AT(3, 2, 1), pixels);
        cr_assert_arr_eq(pixels, expected, sizeof pixels, "case %zu", i);
    }
}

Test(image, just_the_listed_formats_can_be_created)
{
    cl_image_format listed[256];
    cl_uint count, created = 0;
    CL_OK(clGetSupportedImageFormats(cl.context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 256,
                                     listed, &count));
    for (cl_image_format f = {.image_channel_order = CL_R}; f.image_channel_order <= CL_ABGR;
         f.image_channel_order++) {
        for (f.image_channel_data_type = CL_SNORM_INT8;
             f.image_channel_data_type <= CL_UNORM_INT_101010_2; f.image_channel_data_type++) {
            cl_mem image = clCreateImage2D(cl.context, CL_MEM_READ_WRITE, &f, 1, 1, 0, NULL, NULL);
            if (image) {
                cl_image_format answer = IMAGE_INFO(cl_image_format, image, CL_IMAGE_FORMAT);
                cr_assert(memmem(listed, count * sizeof f, &f, sizeof f) &&
                          !memcmp(&answer, &f, sizeof f));
                CL_OK(clReleaseMemObject(image));
                created++;
            }
        }
    }
    cr_assert(count > 0 && created == count);
}

Test(image, can_be_a_view_of_a_buffer_or_of_another_image)
{
    cl_uint bytes[] = {1, 2, 3, 4, 5, 6}, pixels[2];
    cl_mem buffer = make_buffer(sizeof bytes, bytes);
    cl_mem line = make_image(
        0, words, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 6, .buffer = buffer}, NULL);
    cl_mem plane = make_image(0, rgba, PLANE(2, 2, .image_row_pitch = 12, .buffer = buffer), NULL);
    cl_mem srgb = make_image(CL_MEM_READ_ONLY, (cl_image_format){CL_sRGBA, CL_UNORM_INT8},
                             PLANE(2, 2, .mem_object = plane), NULL);

    CL_OK(clEnqueueFillImage(cl.queue, line, (cl_uint[4]){9}, AT(4, 0, 0), AT(1, 1, 1), 0, NULL,
                             NULL));
    read_image(srgb, AT(1, 0, 0), AT(1, 2, 1), pixels);
    cr_assert(pixels[0] == 2 && pixels[1] == 9);
    cr_assert_eq(IMAGE_INFO(cl_mem, plane, CL_IMAGE_BUFFER), buffer);

    CL_MAKE_FAILS(CL_INVALID_IMAGE_SIZE, clCreateImage, cl.context, 0, &rgba,
                  PLANE(7, 1, .buffer = buffer), NULL);
    CL_MAKE_FAILS(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, cl.context, 0, &words,
                  PLANE(2, 2, .mem_object = plane), NULL);
    CL_FAILS(clEnqueueCopyImageToBuffer(cl.queue, line, buffer, AT(0, 0, 0), AT(1, 1, 1), 8, 0,
                                        NULL, NULL),
             CL_INVALID_MEM_OBJECT);
}

Test(image, bad_descriptions_are_refused)
{
    char host[64];
    const struct {
        cl_int error;
        const cl_image_format *format;
        const cl_image_desc *desc;
        void *host_ptr;
    } cases[] = {
        {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, NULL, &shapes[0].desc, NULL},
        {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, &(cl_image_format){CL_BGRA, CL_FLOAT}, &shapes[0].desc,
         NULL},
        {CL_IMAGE_FORMAT_NOT_SUPPORTED, &(cl_image_format){CL_RGB, CL_UNORM_SHORT_565},
         &shapes[0].desc, NULL},
        {CL_INVALID_IMAGE_DESCRIPTOR, &rgba, NULL, NULL},
        {CL_INVALID_IMAGE_DESCRIPTOR, &rgba,
         &(cl_image_desc){CL_MEM_OBJECT_BUFFER, .image_width = 1}, NULL},
        {CL_INVALID_IMAGE_DESCRIPTOR, &rgba,
         &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1}, NULL},
        {CL_INVALID_IMAGE_DESCRIPTOR, &rgba, PLANE(2, 2, .num_mip_levels = 1), NULL},
        {CL_INVALID_IMAGE_DESCRIPTOR, &rgba, PLANE(2, 2, .image_row_pitch = 8), NULL},
        {CL_INVALID_IMAGE_DESCRIPTOR, &rgba, PLANE(2, 2, .image_row_pitch = 4), host},
        {CL_INVALID_IMAGE_DESCRIPTOR, &rgba, PLANE(2, 2, .image_row_pitch = 9), host},
        {CL_INVALID_IMAGE_SIZE, &rgba, PLANE(2, 2, .image_row_pitch = (size_t)1 << 63), host},
        {CL_INVALID_IMAGE_SIZE, &rgba, PLANE(2, 0, .buffer = NULL), NULL},
        {CL_INVALID_IMAGE_SIZE, &rgba, PLANE((size_t)1 << 32, 1, .buffer = NULL), NULL},
    };
    for (size_t i = 0; i < BT_COUNT(cases); i++) {
        cl_int err;
        cl_mem_flags flags = cases[i].host_ptr ? CL_MEM_USE_HOST_PTR : 0;
        cr_assert_null(clCreateImage(cl.context, flags, cases[i].format, cases[i].desc,
                                     cases[i].host_ptr, &err));
        cr_assert_eq(err, cases[i].error, "case %zu gave %s", i, bt_error_name(err));
    }
    CL_MAKE_FAILS(CL_INVALID_IMAGE_SIZE, clCreateImage3D, cl.context, 0, &rgba, 2, 2, 1, 0, 0,
                  NULL);
}

Test(image, bad_regions_are_refused)
{
    cl_uint pixels[MAX_PIXELS];
    cl_mem image = numbered_image(&shapes[2], 0, pixels),
           other = make_image(0, rgba, &shapes[2].desc, NULL);
    const size_t *zero = AT(0, 0, 0);
    const size_t *bad[][2] = {{zero, AT(8, 1, 1)},        {zero, AT(1, 1, 0)},
                              {AT(0, 0, 1), AT(1, 1, 1)}, {AT(SIZE_MAX, 0, 0), AT(2, 1, 1)},
                              {NULL, AT(1, 1, 1)},        {zero, NULL}};
    for (size_t i = 0; i < BT_COUNT(bad); i++)
        CL_FAILS(clEnqueueReadImage(cl.queue, image, CL_TRUE, bad[i][0], bad[i][1], 0, 0, pixels, 0,
                                    NULL, NULL),
                 CL_INVALID_VALUE);

    CL_FAILS(clEnqueueReadImage(cl.queue, image, CL_TRUE, zero, AT(2, 2, 1), 4, 0, pixels, 0, NULL,
                                NULL),
             CL_INVALID_VALUE);
    CL_FAILS(
        clEnqueueCopyImage(cl.queue, image, image, zero, AT(1, 1, 0), AT(2, 2, 1), 0, NULL, NULL),
        CL_MEM_COPY_OVERLAP);
    CL_FAILS(clEnqueueCopyImage(cl.queue, image, other, zero, zero, AT(1, 1, 1), 0, NULL, NULL),
             CL_IMAGE_FORMAT_MISMATCH);
    CL_FAILS(clEnqueueReadBuffer(cl.queue, image, CL_TRUE, 0, 4, pixels, 0, NULL, NULL),
             CL_INVALID_MEM_OBJECT);
}

Test(image, a_sampler_has_defaults_and_gives_back_its_properties)
{
    cl_sampler_properties properties[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0}, answer[3];
    cl_sampler sampler = KEEP(CL_MAKE(clCreateSamplerWithProperties, cl.context, properties));
    cr_assert_eq(CL_INFO(cl_uint, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE),
                 CL_FILTER_LINEAR);
    cr_assert_eq(CL_INFO(cl_uint, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
                 CL_ADDRESS_CLAMP);
    cr_assert_eq(CL_INFO(cl_bool, clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS),
                 CL_TRUE);
    CL_OK(clGetSamplerInfo(sampler, CL_SAMPLER_PROPERTIES, sizeof answer, answer, NULL));
    cr_assert_arr_eq(answer, properties, sizeof answer);
}

Test(image, bad_samplers_are_refused)
{
    cl_sampler_properties twice[] = {CL_SAMPLER_NORMALIZED_COORDS, 0, CL_SAMPLER_NORMALIZED_COORDS,
                                     0, 0};
    cl_sampler_properties too_wide[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR + (1ul << 32), 0};
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSamplerWithProperties, cl.context, twice);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSamplerWithProperties, cl.context, too_wide);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSampler, cl.context, CL_TRUE, CL_FILTER_LINEAR,
                  CL_ADDRESS_CLAMP);
}

Test(image, a_slice_pitch_is_ignored_where_there_are_no_slices)
{
    const struct shape *flat[] = {&shapes[0], &shapes[2]};
    for (size_t i = 0; i < BT_COUNT(flat); i++) {
        cl_uint written[MAX_PIXELS] = {0}, read[MAX_PIXELS] = {0};
        const size_t *region = flat[i]->extent;
        size_t size = region[0] * region[1] * sizeof *read;
        cl_mem image = make_image(0, words, &flat[i]->desc, NULL);
        fill_random(written, size, i);
        CL_OK(clEnqueueWriteImage(cl.queue, image, CL_TRUE, AT(0, 0, 0), region, 0, 1, written, 0,
                                  NULL, NULL));
        CL_OK(clEnqueueReadImage(cl.queue, image, CL_TRUE, AT(0, 0, 0), region, 0, size, read, 0,
                                 NULL, NULL));
        cr_assert_arr_eq(read, written, sizeof read);
    }
}
