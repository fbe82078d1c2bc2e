/* The image functions. */
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

CL_SUITE(images);

enum { WIDTH = 5, HEIGHT = 3, DEPTH = 4 };

static cl_mem make_image(cl_mem_object_type type, cl_image_format format, size_t width,
                         size_t height, size_t depth, void *texels)
{
    cl_image_desc description = {.image_type = type,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_depth = depth,
                                 .image_array_size = depth};
    cl_mem_flags access = format.image_channel_order == CL_sRGBA ? CL_MEM_READ_ONLY : 0;
    return KEEP(CL_MAKE(clCreateImage, cl.context, access | CL_MEM_COPY_HOST_PTR, &format,
                        &description, texels));
}

/* ---- Formats ---- */

static const struct texel_case {
    cl_image_format format;
    char suffix; /* of read_image: f, h, i, or u for ui */
    union {
        uint8_t u8[16];
        int16_t s16[8];
        float f[4];
    } bytes;
    float colour[4];
} texel_cases[] = {
    {{CL_RGBA, CL_UNORM_INT8}, 'f', {.u8 = {0, 51, 255, 102}}, {0, 0.2f, 1, 0.4f}},
    {{CL_BGRA, CL_UNORM_INT8}, 'f', {.u8 = {0, 51, 255, 102}}, {1, 0.2f, 0, 0.4f}},
    {{CL_ARGB, CL_UNSIGNED_INT8}, 'u', {.u8 = {1, 2, 3, 200}}, {2, 3, 200, 1}},
    {{CL_ABGR, CL_SIGNED_INT8}, 'i', {.u8 = {1, 2, 3, 200}}, {-56, 3, 2, 1}},
    {{CL_A, CL_SNORM_INT8}, 'f', {.u8 = {129}}, {0, 0, 0, -1}},
    {{CL_RG, CL_SNORM_INT16}, 'f', {.s16 = {32767, -32767}}, {1, -1, 0, 1}},
    {{CL_RA, CL_SIGNED_INT16}, 'i', {.s16 = {-300, 7}}, {-300, 0, 0, 7}},
    {{CL_R, CL_UNORM_INT16}, 'f', {.s16 = {13107}}, {0.2f, 0, 0, 1}},
    {{CL_RGBA, CL_HALF_FLOAT}, 'f', {.s16 = {0x3c00, 0x4100, 0, 0x3800}}, {1, 2.5f, 0, 0.5f}},
    {{CL_RG, CL_HALF_FLOAT}, 'h', {.s16 = {0x7bff, 0x4100}}, {65504, 2.5f, 0, 1}},
    {{CL_INTENSITY, CL_FLOAT}, 'f', {.f = {3}}, {3, 3, 3, 3}},
    {{CL_LUMINANCE, CL_FLOAT}, 'f', {.f = {3}}, {3, 3, 3, 1}},
    {{CL_RGBA, CL_FLOAT}, 'f', {.f = {1, -2, 3e30f, 4}}, {1, -2, 3e30f, 4}},
};

static void read_texels(cl_mem image, size_t width, void *texels)
{
    CL_OK(clEnqueueReadImage(cl.queue, image, true, (size_t[]){0, 0, 0}, (size_t[]){width, 1, 1}, 0,
                             0, texels, 0, NULL, NULL));
}

Test(images, each_format_reads_as_its_colour_and_writes_back_the_same_bytes)
{
    cl_program program =
        build_program("#define COPY(name, read, write) kernel void name(read_only image1d_t in, "
                      "write_only image1d_t out, global float4 *colour) "
                      "{ *colour = convert_float4(read(in, 0)); write(out, 0, read(in, 0)); }\n"
                      "COPY(f, read_imagef, write_imagef) COPY(i, read_imagei, write_imagei) "
                      "COPY(u, read_imageui, write_imageui) COPY(h, read_imageh, write_imageh)",
                      "");
    for (size_t i = 0; i < BT_COUNT(texel_cases); i++) {
        struct texel_case c = texel_cases[i];
        uint8_t written[16] = {0};
        float colour[4];
        cl_mem in = make_image(CL_MEM_OBJECT_IMAGE1D, c.format, 1, 0, 0, &c.bytes);
        cl_mem out = make_image(CL_MEM_OBJECT_IMAGE1D, c.format, 1, 0, 0, written);
        cl_mem buffer = make_buffer(sizeof colour, NULL);
        cl_kernel kernel = make_kernel(program, (char[]){c.suffix, '\0'});
        SET_ARGS(kernel, ARG(in), ARG(out), ARG(buffer));
        launch(kernel, 1, 0);

        read_buffer(buffer, colour, sizeof colour);
        for (int k = 0; k < 4; k++)
            cr_assert_leq(fabsf(colour[k] - c.colour[k]), 1e-7f, "case %zu, channel %d", i, k);
        read_texels(out, 1, written);
        cr_assert_arr_eq(written, c.bytes.u8, sizeof written, "case %zu", i);
    }
}

Test(images, writes_saturate_and_those_outside_are_dropped)
{
    uint8_t texels[2][4] = {0};
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE2D, (cl_image_format){CL_RGBA, CL_UNORM_INT8}, 2,
                              1, 0, texels);
    const char *source = SOURCE(
        kernel void k(write_only image2d_t out) {
            int i = get_global_id(0);
            write_imagef(out, (int2)(1 + i % 2, i / 2 * 30000000), (float4)(-1, 2, NAN, 0.5f + i));
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    SET_ARGS(kernel, ARG(image));
    launch(kernel, 40, 0);
    read_texels(image, 2, texels);
    cr_assert_arr_eq(texels, ((uint8_t[]){0, 0, 0, 0, 0, 255, 0, 128}), sizeof texels);
}

/* ---- Sampling ---- */

enum { POINTS = 500 };
static cl_float4 points[POINTS], colours[POINTS];

static void sample(const char *type, const char *coordinate, cl_mem image, cl_sampler sampler)
{
    char options[128];
    snprintf(options, sizeof options, "-DIMAGE=%s -DCOORDINATE=%s", type, coordinate);
    const char *source = SOURCE(
        kernel void k(read_only IMAGE image, sampler_t s, global float4 *all) {
            float4 p = all[get_global_id(0)];
            all[get_global_id(0)] = read_imagef(image, s, COORDINATE);
        }
    );
    cl_kernel kernel = build_kernel(source, options);
    cl_mem buffer = make_buffer(sizeof points, points);
    SET_ARGS(kernel, ARG(image), ARG(sampler), ARG(buffer));
    launch(kernel, POINTS, 0);
    read_buffer(buffer, colours, sizeof colours);
}

static cl_sampler make_sampler(bool normalised, cl_addressing_mode mode, cl_filter_mode filter)
{
    return KEEP(CL_MAKE(clCreateSampler, cl.context, normalised, mode, filter));
}

/* The texel that stands for position i on an endless line, or -1 for the border. */
static int texel_for(int i, int size, cl_addressing_mode mode)
{
    int in_pair = (i % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case CL_ADDRESS_REPEAT: return in_pair % size;
    case CL_ADDRESS_MIRRORED_REPEAT: return in_pair < size ? in_pair : 2 * size - 1 - in_pair;
    case CL_ADDRESS_CLAMP: return i < 0 || i >= size ? -1 : i;
    default: return BT_MAX(0, BT_MIN(i, size - 1));
    }
}

static uint8_t volume[DEPTH][HEIGHT][WIDTH];
static const cl_image_format red_bytes = {CL_R, CL_UNORM_INT8};

static double expected_red(const float *point, cl_addressing_mode mode, cl_filter_mode filter)
{
    static const int sizes[] = {WIDTH, HEIGHT, DEPTH};
    double sum = 0;
    for (int corner = 0; corner < (filter == CL_FILTER_LINEAR ? 8 : 1); corner++) {
        int at[3];
        double weight = 1;
        for (int d = 0; d < 3; d++) {
            double u = point[d] * sizes[d] - (filter == CL_FILTER_LINEAR ? 0.5 : 0);
            int i = (int)floor(u) + (corner >> d & 1);
            weight *= filter == CL_FILTER_LINEAR ? 1 - fabs(u - i) : 1;
            at[d] = texel_for(i, sizes[d], mode);
        }
        if (at[0] >= 0 && at[1] >= 0 && at[2] >= 0)
            sum += weight * volume[at[2]][at[1]][at[0]] / 255;
    }
    return sum;
}

Test(images, every_addressing_and_filter_mode_finds_the_right_texels)
{
    fill_random(volume, sizeof volume, 4);
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE3D, red_bytes, WIDTH, HEIGHT, DEPTH, volume);
    uint64_t state = 5;
    for (int i = 0; i < 4 * POINTS; i++) /* never on the boundary between two texels */
        points[i / 4].s[i % 4] = (next_random(&state) % 512 + 0.5f) / 128 - 1.5f;

    for (cl_uint mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++)
        for (cl_uint filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++) {
            sample("image3d_t", "p", image, make_sampler(true, mode, filter));
            for (int i = 0; i < POINTS; i++)
                if (fabs(colours[i].x - expected_red(points[i].s, mode, filter)) > 1e-5 ||
                    colours[i].w != 1)
                    cr_assert_fail("mode %#x, filter %#x, point %d", mode, filter, i);
        }
}

Test(images, layers_are_rounded_and_clamped_and_never_blended)
{
    fill_random(volume, sizeof volume, 6);
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE2D_ARRAY, red_bytes, WIDTH, HEIGHT, DEPTH, volume);
    for (int i = 0; i < POINTS; i++)
        points[i] = (cl_float4){{1.5f, 2.5f, i * 0.25f - 2}};
    sample("image2d_array_t", "p", image, make_sampler(false, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR));
    for (int i = 0; i < POINTS; i++) {
        int layer = texel_for((int)rintf(points[i].z), DEPTH, CL_ADDRESS_CLAMP_TO_EDGE);
        cr_assert_eq(lrintf(colours[i].x * 255), volume[layer][2][1]);
    }
}

Test(images, a_single_column_is_filtered_without_its_neighbour_in_memory)
{
    uint8_t column[] = {255, 0};
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE2D, red_bytes, 1, 2, 0, column);
    for (int i = 0; i < POINTS; i++)
        points[i] = (cl_float4){{i / 128.0f - 1, 0.5f}};
    sample("image2d_t", "p.xy", image, make_sampler(false, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR));
    for (int i = 0; i < POINTS; i++)
        cr_assert_leq(fabs(colours[i].x - fmax(0, 1 - fabs(points[i].x - 0.5))), 1e-6);
}

Test(images, wild_coordinates_stay_inside_the_image)
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e9f, -3e9f, 1e30f, -7};
    memset(volume, 255, sizeof volume);
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE2D, red_bytes, WIDTH, HEIGHT, 0, volume);
    for (int i = 0; i < POINTS; i++)
        points[i] = (cl_float4){{wild[i % 7], wild[i / 7 % 7]}};
    for (cl_uint mode = CL_ADDRESS_NONE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
        sample("image2d_t", "p.xy", image, make_sampler(true, mode, CL_FILTER_NEAREST));
        for (int i = 0; i < POINTS; i++)
            cr_assert_eq(colours[i].x, mode != CL_ADDRESS_CLAMP, "mode %#x, point %d", mode, i);
    }
}

Test(images, srgb_colours_are_linearised_and_alpha_is_not)
{
    uint8_t texels[256][4];
    for (int i = 0; i < 256; i++) {
        memset(texels[i], i, 4);
        points[i].x = i;
    }
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE1D, (cl_image_format){CL_sRGBA, CL_UNORM_INT8},
                              256, 0, 0, texels);
    sample("image1d_t", "(int)p.x", image, make_sampler(false, CL_ADDRESS_NONE, CL_FILTER_NEAREST));
    for (int i = 0; i < 256; i++) {
        double c = i / 255.0, linear = c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4);
        cr_assert_leq(fabs(colours[i].y - linear), 1e-6);
        cr_assert_leq(fabs(colours[i].w - c), 1e-7);
    }
    cr_assert_eq(colours[255].y, 1);
}

Test(images, queries_describe_the_image)
{
    int answers[6];
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE2D_ARRAY, red_bytes, WIDTH, HEIGHT, DEPTH, volume);
    cl_mem buffer = make_buffer(sizeof answers, NULL);
    const char *source = SOURCE(
        kernel void k(write_only image2d_array_t a, global int *p) {
            vstore2(get_image_dim(a), 0, p);
            p[2] = get_image_array_size(a);
            p[3] = get_image_height(a);
            p[4] = get_image_channel_order(a);
            p[5] = get_image_channel_data_type(a);
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    SET_ARGS(kernel, ARG(image), ARG(buffer));
    launch(kernel, 1, 0);
    read_buffer(buffer, answers, sizeof answers);
    cr_assert_arr_eq(answers, ((int[]){WIDTH, HEIGHT, DEPTH, HEIGHT, CL_R, CL_UNORM_INT8}),
                     sizeof answers);
}
