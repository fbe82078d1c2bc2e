/* Kernel objects: their arguments, and what they say of themselves. */
#include "program/helpers.h"

CL_SUITE(kernel);

static const char assorted[] = SOURCE(
    typedef struct {
        char a;
        long3 b;
    } pair;
    __attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(uint4))) kernel void
    k(global const float *restrict in, constant int *table, volatile local unsigned *shared,
      pair both, write_only image2d_t picture, sampler_t sampler, uchar3 colour) {
        local float tile[25];
        tile[table[0]] = *in;
    }
);

#define GROUP_INFO(type, kernel, name) CL_INFO(type, clGetKernelWorkGroupInfo, kernel, NULL, name)

static void expect_argument_info(cl_kernel kernel)
{
    enum { NO_ACCESS = CL_KERNEL_ARG_ACCESS_NONE, PRIVATE = CL_KERNEL_ARG_ADDRESS_PRIVATE };
    static const struct {
        const char *name, *type;
        cl_uint address, access, qualifiers;
    } expected[] = {
        {"in", "float*", CL_KERNEL_ARG_ADDRESS_GLOBAL, NO_ACCESS,
         CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
        {"table", "int*", CL_KERNEL_ARG_ADDRESS_CONSTANT, NO_ACCESS, CL_KERNEL_ARG_TYPE_CONST},
        {"shared", "uint*", CL_KERNEL_ARG_ADDRESS_LOCAL, NO_ACCESS, CL_KERNEL_ARG_TYPE_VOLATILE},
        {"both", "pair", PRIVATE, NO_ACCESS, 0},
        {"picture", "image2d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY, 0},
        {"sampler", "sampler_t", PRIVATE, NO_ACCESS, 0},
        {"colour", "uchar3", PRIVATE, NO_ACCESS, 0},
    };
    cr_assert_eq(CL_INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), BT_COUNT(expected));
    for (cl_uint i = 0; i < BT_COUNT(expected); i++) {
        char text[16];
        CL_OK(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
        cr_assert_str_eq(text, expected[i].name);
        CL_OK(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
        cr_assert_str_eq(text, expected[i].type);
        cr_assert_eq(
            CL_INFO(cl_uint, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            expected[i].address);
        cr_assert_eq(
            CL_INFO(cl_uint, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            expected[i].access);
        cr_assert_eq(CL_INFO(cl_ulong, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER),
                     expected[i].qualifiers);
    }
}

Test(kernel, arguments_are_described_also_after_a_trip_through_a_binary)
{
    cl_program program = build_program(assorted, "");
    expect_argument_info(make_kernel(program, "k"));

    struct bt_buffer binary = binary_of(program);
    program = from_binary(&binary);
    bt_buffer_free(&binary);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    expect_argument_info(make_kernel(program, "k"));
}

Test(kernel, reports_its_attributes_and_memory)
{
    cl_kernel kernel = build_kernel(assorted, "");
    char attributes[64];
    CL_OK(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof attributes, attributes, NULL));
    cr_assert_str_eq(attributes, "reqd_work_group_size(8,4,1) vec_type_hint(uint4)");

    size_t required[3];
    CL_OK(clGetKernelWorkGroupInfo(kernel, cl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                   sizeof required, required, NULL));
    cr_assert_arr_eq(required, ((size_t[]){8, 4, 1}), sizeof required);
    cr_assert_eq(GROUP_INFO(size_t, kernel, CL_KERNEL_WORK_GROUP_SIZE), 32);

    cr_assert_eq(GROUP_INFO(cl_ulong, kernel, CL_KERNEL_LOCAL_MEM_SIZE), 100);
    CL_OK(clSetKernelArg(kernel, 2, 33, NULL));
    cr_assert_eq(GROUP_INFO(cl_ulong, kernel, CL_KERNEL_LOCAL_MEM_SIZE), 133);
}

Test(kernel, sub_group_queries_agree_with_what_it_sees)
{
    static const char source[] = SOURCE(
        kernel void k(global uint2 *out) { *out = (uint2)(get_max_sub_group_size(), get_num_sub_groups());
        }
    );
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0");
    cl_uint2 seen;
    cl_mem out = make_buffer(sizeof seen, NULL);
    size_t local[] = {7, 5}, three = 3;
    SET_ARGS(kernel, ARG(out));
    launch_range(kernel, 2, local, local);
    read_buffer(out, &seen, sizeof seen);

    cr_assert_eq(CL_INFO(size_t, clGetKernelSubGroupInfo, kernel, NULL,
                         CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, local),
                 seen.s[0]);
    cr_assert_eq(CL_INFO(size_t, clGetKernelSubGroupInfo, kernel, NULL,
                         CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof local, local),
                 seen.s[1]);
    cr_assert_eq(CL_INFO(size_t, clGetKernelSubGroupInfo, kernel, NULL,
                         CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof three, &three),
                 3 * seen.s[0]);
}

Test(kernel, wrong_arguments_are_refused)
{
    cl_kernel kernel = build_kernel(assorted, "");
    cl_mem buffer = make_buffer(64, NULL), none = NULL;
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_mem image =
        KEEP(CL_MAKE(clCreateImage2D, cl.context, CL_MEM_READ_ONLY, &format, 2, 2, 0, NULL));
    size_t handle = sizeof buffer;

    CL_FAILS(clSetKernelArg(kernel, 7, handle, &buffer), CL_INVALID_ARG_INDEX);
    CL_FAILS(clSetKernelArg(kernel, 0, 4, &buffer), CL_INVALID_ARG_SIZE);
    CL_FAILS(clSetKernelArg(kernel, 0, handle, &image), CL_INVALID_MEM_OBJECT);
    CL_FAILS(clSetKernelArg(kernel, 0, handle, &cl.queue), CL_INVALID_MEM_OBJECT);
    CL_FAILS(clSetKernelArg(kernel, 2, handle, &buffer), CL_INVALID_ARG_VALUE);
    CL_FAILS(clSetKernelArg(kernel, 3, 64, NULL), CL_INVALID_ARG_VALUE);
    CL_FAILS(clSetKernelArg(kernel, 4, handle, &buffer), CL_INVALID_MEM_OBJECT);
    CL_FAILS(clSetKernelArg(kernel, 4, handle, &none), CL_INVALID_MEM_OBJECT);
    CL_FAILS(clSetKernelArg(kernel, 4, handle, &image), CL_INVALID_ARG_VALUE);
    CL_FAILS(clSetKernelArg(kernel, 5, handle, &buffer), CL_INVALID_SAMPLER);
    CL_FAILS(clSetKernelArg(kernel, 6, 3, "rgb"), CL_INVALID_ARG_SIZE);
    CL_FAILS(clSetKernelArgSVMPointer(kernel, 2, &none), CL_INVALID_ARG_VALUE);
    CL_FAILS(clSetKernelArg((cl_kernel)buffer, 0, handle, &buffer), CL_INVALID_KERNEL);
    CL_FAILS(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
}

Test(kernel, an_image_must_be_of_its_arguments_type_even_behind_a_typedef)
{
    cl_kernel kernel = build_kernel(SOURCE(typedef image3d_t volume; kernel void k(
        image1d_t a, image1d_buffer_t b, image1d_array_t c, volume d, image2d_t e,
        image2d_array_t f, image2d_depth_t g, image2d_array_depth_t h) {}),
        "-cl-std=CL3.0");
    static const cl_mem_object_type types[] = {
        CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE1D_ARRAY,
        CL_MEM_OBJECT_IMAGE3D, CL_MEM_OBJECT_IMAGE2D,        CL_MEM_OBJECT_IMAGE2D_ARRAY,
        CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY};
    enum { FIRST_DEPTH = 6 };

    for (cl_uint i = 0; i < BT_COUNT(types); i++) {
        cl_image_format format = {i >= FIRST_DEPTH ? CL_DEPTH : CL_R, CL_FLOAT};
        cl_image_desc desc = {types[i], 2, 2, 2, .image_array_size = 2};
        if (types[i] == CL_MEM_OBJECT_IMAGE1D_BUFFER)
            desc.buffer = make_buffer(8, NULL);
        cl_mem image = KEEP(CL_MAKE(clCreateImage, cl.context, 0, &format, &desc, NULL));
        for (cl_uint arg = 0; arg < BT_COUNT(types); arg++) {
            bool fits = arg == i || (arg < FIRST_DEPTH && types[arg] == types[i]);
            cr_assert_eq(clSetKernelArg(kernel, arg, sizeof image, &image),
                         fits ? CL_SUCCESS : CL_INVALID_MEM_OBJECT, "image %u, argument %u", i,
                         arg);
        }
    }
}

Test(kernel, values_of_every_alignment_arrive)
{
    static const char source[] = SOURCE(
        typedef struct {
            char a;
            long16 b;
        } wide;
        kernel void k(char c, long16 v, short3 s, wide w, global int *none, global long *out) {
            *out = c + v.sf + s.z + w.a + w.b.s7 + (none ? 0 : 100000);
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    struct {
        cl_char a;
        _Alignas(128) cl_long16 b;
    } wide = {10, {.s[7] = 10000}};
    cl_long16 vector = {.s[15] = 100};
    cl_short3 shorts = {.s[2] = 1000};
    cl_long sum;
    cl_mem out = make_buffer(sizeof sum, NULL);
    SET_ARGS(kernel, ARG((cl_char)1), {sizeof vector, &vector}, {sizeof shorts, &shorts},
             {sizeof wide, &wide}, {sizeof(cl_mem), NULL}, ARG(out));
    launch(kernel, 1, 0);
    read_buffer(out, &sum, sizeof sum);
    cr_assert_eq(sum, 111111);
}

static const char store[] = "kernel void k(global int *out, int i) { out[i] = i + 1; }";

Test(kernel, arguments_are_captured_at_enqueue_and_by_a_clone)
{
    int values[3];
    cl_kernel kernel = build_kernel(store, "");
    cl_mem out = make_buffer(sizeof values, NULL);
    cl_event blocker = make_user_event();
    SET_ARGS(kernel, ARG(out), ARG(0));
    cl_kernel clone = KEEP(CL_MAKE(clCloneKernel, kernel));

    for (int i = 1; i < 3; i++) {
        CL_OK(clSetKernelArg(kernel, 1, sizeof i, &i));
        CL_OK(clEnqueueTask(cl.queue, kernel, 1, &blocker, NULL));
    }
    CL_OK(clEnqueueTask(cl.queue, clone, 0, NULL, NULL));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    read_buffer(out, values, sizeof values);
    cr_assert_arr_eq(values, ((int[]){1, 2, 3}), sizeof values);
}

Test(kernel, a_released_buffer_is_an_error_until_it_is_replaced)
{
    cl_kernel kernel = build_kernel(store, "");
    cl_mem gone = CL_MAKE(clCreateBuffer, cl.context, 0, 4, NULL);
    SET_ARGS(kernel, ARG(gone), ARG(0));
    cl_kernel clone = KEEP(CL_MAKE(clCloneKernel, kernel));
    CL_OK(clReleaseMemObject(gone));

    cl_mem fresh = make_buffer(4, NULL);
    CL_FAILS(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    SET_ARGS(kernel, ARG(fresh));
    launch(kernel, 1, 0);
    CL_FAILS(clEnqueueTask(cl.queue, clone, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
}

Test(kernel, one_set_of_kernels_serves_buffer_after_buffer)
{
    static const char source[] = SOURCE(
        kernel void fill(global int *v, int x) {
            v[get_global_id(0)] = x;
        }
        kernel void sum(global const int *v, local int *partial, global int *total) {
            size_t i = get_local_id(0);
            partial[i] = v[get_global_id(0)];
            for (size_t step = get_local_size(0) / 2; step; step /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (i < step)
                    partial[i] += partial[i + step];
            }
            if (i == 0)
                atomic_add(total, partial[0]);
        }
    );
    cl_program program = build_program(source, "");
    cl_kernel kernels[2];
    cl_uint count;
    CL_FAILS(clCreateKernelsInProgram(program, 1, kernels, NULL), CL_INVALID_VALUE);
    CL_OK(clCreateKernelsInProgram(program, 2, kernels, &count));
    cr_assert_eq(count, 2);
    cl_kernel fill = KEEP(kernels[0]), sum = KEEP(kernels[1]);

    for (int round = 1; round <= 20; round++) {
        int size = 64 * round, total;
        cl_mem values = CL_MAKE(clCreateBuffer, cl.context, 0, size * sizeof(int), NULL);
        cl_mem out = make_buffer(sizeof total, NULL);
        SET_ARGS(fill, ARG(values), ARG(round));
        SET_ARGS(sum, ARG(values), LOCAL_ARG(64 * sizeof(int)), ARG(out));
        launch(fill, size, 0);
        launch(sum, size, 64);
        CL_OK(clReleaseMemObject(values));
        read_buffer(out, &total, sizeof total);
        cr_assert_eq(total, size * round);
    }
}

static void note_destruction(cl_context context, void *flag)
{
    (void)context;
    *(_Atomic bool *)flag = true;
}

Test(kernel, nothing_keeps_the_context_after_releases_in_any_order)
{
    for (int first = 0; first < 3; first++) {
        static _Atomic bool destroyed;
        destroyed = false;
        const char *source = store;
        cl_context context = CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
        cl_program program = CL_MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
        CL_OK(clSetContextDestructorCallback(context, note_destruction, (void *)&destroyed));
        CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        cl_kernel kernel = CL_MAKE(clCreateKernel, program, "k");

        for (int i = first; i < first + 3; i++) {
            cr_assert_not(destroyed);
            CL_OK(i % 3 == 0   ? clReleaseContext(context)
                  : i % 3 == 1 ? clReleaseProgram(program)
                               : clReleaseKernel(kernel));
        }
        cr_assert(destroyed);
    }
}

Test(kernel, each_work_item_has_its_own_copy_of_a_struct)
{
    struct {
        cl_char tag;
        cl_int values[3];
    } given = {5, {10, 20, 30}};
    cl_kernel kernel = build_kernel(
        "struct s { char tag; int values[3]; }; kernel void k(global int *out, struct s given) {"
        "int i = get_global_id(0); given.values[i % 3] += i; barrier(CLK_LOCAL_MEM_FENCE);"
        "out[i] = given.tag + given.values[0] + given.values[1] + given.values[2]; }",
        "");
    enum { ITEMS = 40 };
    int *out = make_shared(ITEMS * sizeof *out);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, out));
    CL_OK(clSetKernelArg(kernel, 1, sizeof given, &given));
    launch(kernel, ITEMS, 20);
    for (int i = 0; i < ITEMS; i++)
        cr_assert_eq(out[i], 65 + i);
}

Test(kernel, two_parts_of_one_buffer_are_arguments_and_leave_their_results_in_it)
{
    int words[128] = {[32] = 7};
    cl_mem whole = make_buffer(sizeof words, words), parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = CL_MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                           &(cl_buffer_region){128 * (i + 1), 12});
    cl_kernel kernel = build_kernel(
        "kernel void k(global int *a, global int *b) { b[get_global_id(0)] = *a + 1; }", "");
    SET_ARGS(kernel, ARG(parts[0]), ARG(parts[1]));
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){3}, NULL, 0, NULL, NULL));
    CL_OK(clReleaseMemObject(parts[0]));
    CL_OK(clReleaseMemObject(parts[1]));
    read_buffer(whole, words, sizeof words);
    cr_assert_arr_eq(&words[63], ((int[]){0, 8, 8, 8, 0}), 5 * sizeof(int));
}
