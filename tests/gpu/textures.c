/* Sampling by the texture units, against the CPU's. */
#include "gpu/rig.h"

#include <CL/cl_half.h>
#include <math.h>

GPU_SUITE(textures, open_gpu_and_cpu);

enum { WIDTH = 32, HEIGHT = 3, DEPTH = 4, POINTS = 512 };

static const char source[] = SOURCE(
    kernel void sample(read_only IMAGE image, sampler_t s, global const float4 *at, global float4 *out) {
        float4 p = at[get_global_id(0)];
        out[get_global_id(0)] = read_imagef(image, s, COORDINATE);
    }
    kernel void paint(write_only image2d_t image, float shade) {
        write_imagef(image, (int2)(get_global_id(0) % 32, get_global_id(0) / 32), (float4)shade);
    }
);

static const struct shape {
    cl_mem_object_type type;
    const char *options;
} shapes[] = {
    {CL_MEM_OBJECT_IMAGE2D, "-DIMAGE=image2d_t -DCOORDINATE=p.xy"},
    {CL_MEM_OBJECT_IMAGE1D, "-DIMAGE=image1d_t -DCOORDINATE=p.x"},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "-DIMAGE=image1d_array_t -DCOORDINATE=p.xw"},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "-DIMAGE=image2d_array_t -DCOORDINATE=p.xyww"},
    {CL_MEM_OBJECT_IMAGE3D, "-DIMAGE=image3d_t -DCOORDINATE=p"},
};

static cl_filter_mode filter = CL_FILTER_LINEAR;
static const cl_image_format bytes = {CL_RGBA, CL_UNORM_INT8};

static cl_kernel make_sampling(const struct shape *shape)
{
    return make_kernel(build_program(source, shape->options), "sample");
}

/* Every channel is between -1 and 1. */
static cl_mem make_image(const struct shape *shape, cl_image_format format, size_t width)
{
    uint16_t texels[DEPTH * HEIGHT * WIDTH * 4];
    fill_random(texels, sizeof texels, 1);
    for (size_t i = 0; i < BT_COUNT(texels) && format.image_channel_data_type == CL_HALF_FLOAT; i++)
        texels[i] = cl_half_from_float((float)texels[i] / 32768 - 1, CL_HALF_RTE);
    cl_image_desc description = {shape->type, width, HEIGHT, DEPTH, .image_array_size = DEPTH};
    return KEEP(
        CL_MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &format, &description, texels));
}

/* The points lie in and around the image. Their w is a layer. */
static cl_mem set_up_sampling(cl_kernel kernel, cl_mem image, cl_addressing_mode mode)
{
    cl_float4 points[POINTS];
    uint64_t state = 2;
    for (int i = 0; i < 4 * POINTS; i++)
        points[i / 4].s[i % 4] =
            ((float)(next_random(&state) % 100000) / 70000 - 0.2F) * (i % 4 == 3 ? DEPTH : 1);
    cl_mem out = make_buffer(sizeof points, NULL);
    SET_ARGS(kernel, ARG(image),
             ARG(KEEP(CL_MAKE(clCreateSampler, cl.context, true, mode, filter))),
             ARG(make_buffer(sizeof points, points)), ARG(out));
    return out;
}

static float difference_from_cpu(cl_kernel kernel, cl_mem image, cl_addressing_mode mode)
{
    static float colours[2][4 * POINTS];
    cl_mem out = set_up_sampling(kernel, image, mode);
    for (int i = 0; i < 2; i++) {
        cl_command_queue queue =
            KEEP(CL_MAKE(clCreateCommandQueueWithProperties, cl.context, cl.devices[i], NULL));
        ASSERT_ENDS(enqueue(queue, kernel, POINTS, 0), CL_COMPLETE);
        read_buffer(out, colours[i], sizeof colours[i]);
    }
    float largest = 0;
    for (int i = 0; i < 4 * POINTS; i++) {
        cr_assert(!isnan(colours[0][i]));
        largest = fmaxf(largest, fabsf(colours[0][i] - colours[1][i]));
    }
    return largest;
}

/* Weights have eight bits. The lower limit shows that a texture was read. */
#define ASSERT_FILTERED(difference, ...)                                                           \
    cr_assert((difference) > 1e-5F && (difference) < 4.0F / 256, __VA_ARGS__)

Test(textures, serve_every_shape_and_addressing_mode)
{
    for (const struct shape *shape = shapes; shape < shapes + BT_COUNT(shapes); shape++) {
        cl_kernel kernel = make_sampling(shape);
        cl_mem image = make_image(shape, bytes, WIDTH);
        for (cl_uint mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
            float difference = difference_from_cpu(kernel, image, mode);
            ASSERT_FILTERED(difference, "%s, mode %#x: %g", shape->options, mode, difference);
        }
    }
}

Test(textures, give_the_nearest_texel_of_every_shape_within_an_ulp)
{
    filter = CL_FILTER_NEAREST;
    for (const struct shape *shape = shapes; shape < shapes + BT_COUNT(shapes); shape++) {
        cl_kernel kernel = make_sampling(shape);
        cl_mem image = make_image(shape, (cl_image_format){CL_BGRA, CL_UNORM_INT8}, WIDTH);
        for (cl_uint mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++)
            cr_assert_leq(difference_from_cpu(kernel, image, mode), 0x1p-24F, "%s, mode %#x",
                          shape->options, mode);
    }
}

Test(textures, serve_every_narrow_type_and_order)
{
    static const cl_image_format formats[] = {
        {CL_BGRA, CL_UNORM_INT8},       {CL_A, CL_UNORM_INT8},    {CL_RA, CL_UNORM_INT16},
        {CL_LUMINANCE, CL_SNORM_INT16}, {CL_RGBA, CL_HALF_FLOAT}, {CL_R, CL_HALF_FLOAT}};
    cl_kernel kernel = make_sampling(shapes);
    for (size_t i = 0; i < BT_COUNT(formats); i++) {
        float difference =
            difference_from_cpu(kernel, make_image(shapes, formats[i], WIDTH), CL_ADDRESS_CLAMP);
        ASSERT_FILTERED(difference, "format %zu: %g", i, difference);
    }
}

Test(textures, leave_signed_bytes_to_ordinary_loads)
{
    cl_mem image = make_image(shapes, (cl_image_format){CL_RGBA, CL_SNORM_INT8}, WIDTH);
    cr_assert_lt(difference_from_cpu(make_sampling(shapes), image, CL_ADDRESS_CLAMP), 1e-5F);
}

static cl_mem make_view(cl_mem buffer, size_t offset)
{
    cl_buffer_region region = {offset, sizeof(cl_uchar4[HEIGHT][WIDTH])};
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT,
                                 .buffer = KEEP(CL_MAKE(clCreateSubBuffer, buffer, 0,
                                                        CL_BUFFER_CREATE_TYPE_REGION, &region))};
    return KEEP(CL_MAKE(clCreateImage, cl.context, 0, &bytes, &description, NULL));
}

Test(textures, leave_rows_that_are_not_aligned_to_ordinary_loads)
{
    uint8_t texels[1024];
    fill_random(texels, sizeof texels, 3);
    cl_mem buffer = make_buffer(sizeof texels, texels);
    cl_kernel kernel = make_sampling(shapes);
    float aligned = difference_from_cpu(kernel, make_view(buffer, 512), CL_ADDRESS_CLAMP);
    ASSERT_FILTERED(aligned, "%g", aligned);
    cr_assert_lt(difference_from_cpu(kernel, make_view(buffer, 128), CL_ADDRESS_CLAMP), 1e-5F);
    cr_assert_lt(
        difference_from_cpu(kernel, make_image(shapes, bytes, WIDTH - 1), CL_ADDRESS_CLAMP), 1e-5F);
}

Test(textures, show_what_the_kernel_before_wrote)
{
    cl_program program = build_program(source, shapes->options);
    cl_kernel sample = make_kernel(program, "sample"), paint = make_kernel(program, "paint");
    cl_mem image = make_image(shapes, bytes, WIDTH);
    cl_mem out = set_up_sampling(sample, image, CL_ADDRESS_CLAMP_TO_EDGE);
    for (int rounds = 1; rounds < 64; rounds *= 2) { /* the last go in batches */
        for (int round = 1; round <= rounds; round++) {
            SET_ARGS(paint, ARG(image), ARG((float)round / 255));
            enqueue(cl.queue, paint, (size_t)WIDTH * HEIGHT, 0);
            enqueue(cl.queue, sample, POINTS, 0);
        }
        float shade;
        read_buffer(out, &shade, sizeof shade);
        cr_assert_eq(lrintf(shade * 255), rounds);
    }
}

Test(textures, are_made_beside_an_endless_kernel)
{
    cl_kernel kernel = make_sampling(shapes);
    set_up_sampling(kernel, make_image(shapes, bytes, WIDTH), CL_ADDRESS_CLAMP);
    launch(kernel, POINTS, 0);
    cl_event endless = start_endless(make_queue(0));
    set_up_sampling(kernel, make_image(shapes, bytes, WIDTH), CL_ADDRESS_CLAMP);
    launch(kernel, POINTS, 0);
    CL_OK(clCancelEvent(endless));
}

Test(textures, are_made_once_and_after_a_failure_and_go_with_their_image)
{
    struct cuda_stand_in_controls *driver = stand_in();
    cl_program program = build_program(source, shapes->options);
    cl_kernel sample = make_kernel(program, "sample"), paint = make_kernel(program, "paint");
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH,
                                 .image_height = HEIGHT};
    cl_mem image = CL_MAKE(clCreateImage, cl.context, 0, &bytes, &description, NULL);
    set_up_sampling(sample, make_image(shapes, bytes, WIDTH), CL_ADDRESS_CLAMP);
    launch(sample, 1, 0);
    SET_ARGS(paint, ARG(image), ARG(1.0F));
    launch(paint, 1, 0);
    cr_assert_eq(driver->textures, 1);

    SET_ARGS(sample, ARG(image));
    driver->fail_in = 1;
    CL_FAILS(clEnqueueNDRangeKernel(cl.queue, sample, 1, NULL, &(size_t){1}, NULL, NO_EVENTS, NULL),
             CL_OUT_OF_RESOURCES);
    launch(sample, 1, 0);
    launch(sample, 1, 0);
    cr_assert_eq(driver->textures, 2);
    CL_OK(clReleaseMemObject(image));
    AWAIT(driver->textures == 1);
}
