/* Limits, features, programs and binaries belong to a device. */
#include "rig.h"

#include <stdlib.h>
#include <string.h>

MIGRATION_SUITE(devices);

#define ABSENT "cl_khr_subgroup_rotate"

Test(devices, the_cpu_is_the_default_and_others_are_found_by_type)
{
    cl_device_id found[DEVICES];
    cl_uint count;
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_DEFAULT, DEVICES, found, &count));
    cr_assert(count == 1 && found[0] == devices[CPU]);
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ACCELERATOR, DEVICES, found, &count));
    cr_assert(count == 2 && found[0] == devices[FIRST] && found[1] == devices[SECOND]);
}

Test(devices, each_has_its_own_extensions_and_the_platform_those_of_all)
{
    char list[4096];
    CL_OK(clGetPlatformInfo(cl.platform, CL_PLATFORM_EXTENSIONS, sizeof list, list, NULL));
    cr_assert(strstr(list, "cl_ext_sched") && !strstr(list, ABSENT));

    cl_mem out = make_buffer(sizeof(int), NULL);
    cl_kernel kernel = build_kernel("kernel void k(global int *p) {\n#ifdef " ABSENT "\n*p = 1;\n"
                                    "#else\n*p = 0;\n#endif\n}",
                                    "");
    SET_ARGS(kernel, ARG(out));
    for (int i = 0; i < DEVICES; i++) {
        int is_defined;
        cl.queue = queues[i];
        launch(kernel, 1, 1);
        read_buffer(out, &is_defined, sizeof is_defined);
        CL_OK(clGetDeviceInfo(devices[i], CL_DEVICE_EXTENSIONS, sizeof list, list, NULL));
        cr_assert(is_defined == (i == CPU) && is_defined == (strstr(list, ABSENT) != NULL));
    }
}

Test(devices, limits_are_met_only_at_an_enqueue_there)
{
    cl_kernel kernel = build_kernel("kernel void k(local int *p) { p[get_local_id(0)] = 1; }", "");
    size_t limit = CL_INFO(size_t, clGetDeviceInfo, devices[FIRST], CL_DEVICE_MAX_WORK_GROUP_SIZE);
    cr_assert_eq(CL_INFO(size_t, clGetKernelWorkGroupInfo, kernel, devices[FIRST],
                         CL_KERNEL_WORK_GROUP_SIZE),
                 limit);
    size_t range[] = {limit, 2};
    SET_ARGS(kernel, LOCAL_ARG(limit * sizeof(int)));
    launch_range(kernel, 2, range, range);
    CL_FAILS(clEnqueueNDRangeKernel(queues[FIRST], kernel, 2, NULL, range, range, 0, NULL, NULL),
             CL_INVALID_WORK_GROUP_SIZE);

    SET_ARGS(kernel, LOCAL_ARG(1 + CL_INFO(cl_ulong, clGetDeviceInfo, devices[FIRST],
                                           CL_DEVICE_LOCAL_MEM_SIZE)));
    launch(kernel, 1, 1);
    CL_FAILS(clEnqueueTask(queues[FIRST], kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);

    size_t width =
        1 + CL_INFO(size_t, clGetDeviceInfo, devices[FIRST], CL_DEVICE_IMAGE2D_MAX_WIDTH);
    cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    cl_mem image = KEEP(CL_MAKE(clCreateImage2D, cl.context, 0, &format, width, 1, 0, NULL));
    size_t origin[3] = {0}, pixel[] = {1, 1, 1};
    for (int i = 0; i < DEVICES; i++)
        CL_FAILS(
            clEnqueueFillImage(queues[i], image, (cl_uint[4]){0}, origin, pixel, 0, NULL, NULL),
            i == CPU ? CL_SUCCESS : CL_INVALID_IMAGE_SIZE);
}

Test(devices, a_build_may_fail_on_one_and_run_on_another)
{
    const char *source = "#ifndef " ABSENT "\n#error needs rotate\n#endif\nkernel void k() {}";
    cl_program program = KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL));
    CL_FAILS(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    for (int i = 0; i < DEVICES; i++) {
        char log[1024];
        CL_OK(clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                    NULL));
        cr_assert_eq(strstr(log, "needs rotate") != NULL, i != CPU);
    }
    cl_kernel kernel = make_kernel(program, "k");
    launch(kernel, 1, 1);
    CL_FAILS(clEnqueueTask(queues[FIRST], kernel, 0, NULL, NULL), CL_INVALID_PROGRAM_EXECUTABLE);
}

Test(devices, each_has_its_own_binary_and_program_variables)
{
    const char source[] =
        "#ifdef " ABSENT "\n#define STEP 1\n#else\n#define STEP 10\n#endif\n"
        "global int sum = 100; kernel void k(global int *p) { *p = sum += STEP; }";
    cl_program built = build_program(source, "-cl-std=CL3.0");
    size_t sizes[DEVICES];
    unsigned char *binaries[DEVICES];
    CL_OK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    for (int i = 0; i < DEVICES; i++)
        binaries[i] = malloc(sizes[i]);
    CL_OK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    cl_program loaded = KEEP(CL_MAKE(clCreateProgramWithBinary, cl.context, DEVICES, devices, sizes,
                                     (const unsigned char **)binaries, NULL));
    CL_OK(clBuildProgram(loaded, 0, NULL, "", NULL, NULL));

    cl_mem out = make_buffer(sizeof(int), NULL);
    cl_kernel kernel = make_kernel(loaded, "k");
    SET_ARGS(kernel, ARG(out));
    for (int i = 0; i < DEVICES; i++) {
        int sum;
        cl.queue = queues[i];
        launch(kernel, 1, 1);
        launch(kernel, 1, 1);
        read_buffer(out, &sum, sizeof sum);
        cr_assert_eq(sum, i == CPU ? 102 : 120);
        free(binaries[i]);
    }
}

Test(devices, an_image_and_the_buffer_under_it_follow_the_kernels)
{
    cl_uchar pixels[256] = {0};
    cl_mem buffer = make_buffer(sizeof pixels, NULL), out = make_buffer(sizeof(int), NULL);
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE1D_BUFFER, sizeof pixels, .buffer = buffer};
    cl_mem image = KEEP(CL_MAKE(clCreateImage, cl.context, 0,
                                &(cl_image_format){CL_R, CL_UNSIGNED_INT8}, &desc, NULL));
    cl_kernel kernel = build_kernel("kernel void k(read_only image1d_buffer_t i, global int *p) { "
                                    "*p = read_imageui(i, 200).x; }",
                                    "");
    SET_ARGS(kernel, ARG(image), ARG(out));
    for (int i = 0; i < DEVICES; i++) {
        int seen;
        CL_OK(final_status(KEEP(enqueue_add(queues[(i + 1) % DEVICES], buffer, 1, 0, NULL))));
        cl.queue = queues[i];
        launch(kernel, 1, 1);
        read_buffer(out, &seen, sizeof seen);
        cr_assert_eq(seen, i + 1);
    }
}
