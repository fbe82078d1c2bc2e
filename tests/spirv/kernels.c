/* Kernels that come from SPIR-V run as those from source do. */
#include "spirv/modules.h"

#include <CL/cl_ext_sched.h>

CL_SUITE(il_kernels);

static const char *const levels[] = {"-O0", "-O2"};

Test(il_kernels, use_every_kind_of_memory_and_argument)
{
    static const char source[] = SOURCE(
        typedef struct { char tag; int4 add; } options;
        constant int factors[] = {2, 3};
        global int launches = 40;
        int mirror(local int *all, int mine) {
            all[get_local_id(0)] = mine;
            barrier(CLK_LOCAL_MEM_FENCE);
            return all[get_local_size(0) - 1 - get_local_id(0)];
        }
        kernel void k(global int *out, local int *all, options given, read_only image1d_t image) {
            int i = get_global_id(0);
            out[i] = mirror(all, i * factors[i & 1]) + given.add.z + read_imagei(image, 1).x;
            atomic_add(&out[get_global_size(0)], launches);
        });
    enum { ITEMS = 14, GROUP = 8 };
    struct {
        cl_char tag;
        cl_int4 add;
    } given = {.add.z = 100};
    cl_mem image = KEEP(CL_MAKE(
        clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_SIGNED_INT32},
        &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 2}, (int[]){0, 1000}));

    for (size_t level = 0; level < BT_COUNT(levels); level++) {
        cl_kernel kernel =
            make_kernel(build_module(compile_module(source, levels[level]), NULL), "k");
        int out[ITEMS + 1];
        cl_mem buffer = make_buffer(sizeof out, NULL);
        SET_ARGS(kernel, ARG(buffer), LOCAL_ARG(GROUP * sizeof(int)), ARG(given), ARG(image));
        launch(kernel, ITEMS, GROUP);
        read_buffer(buffer, out, sizeof out);
        for (int i = 0; i < ITEMS; i++) {
            int other = i < GROUP ? GROUP - 1 - i : ITEMS - 1 - (i - GROUP);
            cr_assert_eq(out[i], other * (2 + other % 2) + 1100, "%s, item %d", levels[level], i);
        }
        cr_assert_eq(out[ITEMS], 40 * ITEMS);
    }
}

/* Clang's target writes no sensible number for these. */
Test(il_kernels, align_private_variables_to_128_bytes_and_more)
{
    static const char source[] = SOURCE(
        kernel void k(global int *out) {
            long16 wide[3];
            int padded __attribute__((aligned(512)));
            volatile size_t addresses[] = {(size_t)wide, (size_t)&padded};
            *out = 7 + addresses[0] % 128 + addresses[1] % 512;
        });
    for (size_t level = 0; level < BT_COUNT(levels); level++) {
        cl_program program = build_module(compile_module(source, levels[level]), NULL);
        cr_assert_null(strstr(log_of(program), "more alignment"));
        cr_assert_eq(result_of(program), 7, "%s", levels[level]);
    }
}

Test(il_kernels, keep_their_attributes_and_the_names_of_their_arguments)
{
    static const char source[] = "__attribute__((reqd_work_group_size(4, 2, 1))) "
                                 "kernel void k(constant float *weights) {}";
    cl_kernel kernel =
        make_kernel(build_module(compile_module(source, "-fno-discard-value-names"), NULL), "k");
    size_t size[3];
    CL_OK(clGetKernelWorkGroupInfo(kernel, cl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                   sizeof size, size, NULL));
    cr_assert(size[0] == 4 && size[1] == 2 && size[2] == 1);
    char name[32];
    CL_OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    cr_assert_str_eq(name, "weights");
}

Test(il_kernels, can_be_checked)
{
    static const char source[] = "kernel void k(global int *p) { p[get_global_id(0)] = 1; }";
    cl_kernel kernel = make_kernel(
        build_module(compile_module(source, "-fno-discard-value-names"), "-baton-check"), "k");
    SET_ARGS(kernel, ARG(make_buffer(8 * sizeof(int), NULL)));
    launch(kernel, 8, 0);

    cl_event event;
    char text[200];
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){9}, NULL, 0, NULL, &event));
    CL_OK(clFinish(cl.queue));
    CL_OK(clGetEventInfo(KEEP(event), CL_EVENT_FAULT_TEXT_EXT, sizeof text, text, NULL));
    cr_assert_str_eq(text, "kernel k, work-item (8, 0, 0): write of 4 bytes at offset 32 of `p`, "
                           "which has 32");
}

Test(il_kernels, are_vectorised_with_their_calls_inlined)
{
    ONLY_ON_CPU("only its code has lanes");
    static const char source[] = SOURCE(
        float twice(const float *p) { return 2 * *p; }
        kernel void k(global float *v) { v[get_global_id(0)] = exp(twice(v + get_global_id(0))); });
    for (size_t level = 0; level < BT_COUNT(levels); level++) {
        const char *log =
            log_of(build_module(compile_module(source, levels[level]), "-baton-explain"));
        cr_assert(strstr(log, " lanes") && !strstr(log, "gather"), "%s", log);
    }
}

Test(il_kernels, can_be_cancelled_inside_an_endless_loop)
{
    static const char source[] = SOURCE(kernel void k(global uint *out) {
        for (uint x = 2 * get_local_id(0); x != 1; x += 2)
            barrier(CLK_LOCAL_MEM_FENCE);
        *out = 1;
    });
    cl_kernel kernel = make_kernel(build_module(compile_module(source, "-O0"), NULL), "k");
    SET_ARGS(kernel, ARG(make_buffer(sizeof(int), NULL)));
    cl_event event;
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){4}, &(size_t){4}, 0, NULL,
                                 &event));
    CL_OK(clFlush(cl.queue));
    AWAIT(status_of(event) <= CL_RUNNING);
    CL_OK(clCancelEvent(KEEP(event)));
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(status_of(event), CL_CANCELLED_EXT);
}

Test(il_kernels, copy_and_convert_as_clang_writes_it)
{
    static const char source[] = SOURCE(kernel void k(global int *out) {
        local int cell[1];
        *cell = convert_uint(*out) + 7;
        event_t copied = async_work_group_copy(out, cell, 1, 0);
        wait_group_events(1, &copied);
    });
    cr_assert_eq(result_of(build_module(compile_module(source, "-O0"), NULL)), 7);
}

Test(il_kernels, may_ask_not_to_be_optimised)
{
    static const char text[] = KERNEL_TEXT(
        "OpCapability OptNoneEXT OpExtension \"SPV_EXT_optnone\"", "",
        "%plain = OpTypeFunction %uint %f = OpFunction %uint OptNoneEXT|DontInline %plain "
        "%start = OpLabel OpReturnValue %3u OpFunctionEnd",
        "%result = OpFunctionCall %uint %f");
    cr_assert_eq(result_of(build_module(assemble_module(text, 0), "-cl-opt-disable")), 3);
}

/* ---- Instructions that OpenCL C has no function for ---- */

/* What the last of four work-items stores, or all of them. */
static int result_in_group(const char *text)
{
    cl_kernel kernel = make_kernel(build_module(assemble_module(text, 3), NULL), "k");
    int result;
    cl_mem buffer = make_buffer(sizeof result, NULL);
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, 4, 4);
    read_buffer(buffer, &result, sizeof result);
    return result;
}

#define GROUPS(declarations, body)                                                                 \
    KERNEL_TEXT("OpCapability Groups OpCapability Int8 OpCapability GroupUniformArithmeticKHR "    \
                "OpExtension \"SPV_KHR_uniform_group_instructions\"",                              \
                "", "%uchar = OpTypeInt 8 0 %200 = OpConstant %uchar 200 " declarations, body)

Test(il_kernels, groups_combine_bytes_vectors_and_truths)
{
    cr_assert_eq(result_in_group(GROUPS("", "%sum = OpGroupIAdd %uchar %2u Reduce %200 "
                                            "%result = OpUConvert %uint %sum")),
                 800 % 256);
    cr_assert_eq(
        result_in_group(GROUPS(
            "%pair = OpTypeVector %uint 2 %v = OpConstantComposite %pair %1u %3u",
            "%sums = OpGroupIAdd %pair %2u Reduce %v %result = OpCompositeExtract %uint %sums 1")),
        12);
    cr_assert_eq(result_in_group(GROUPS("", "%result = OpGroupIMulKHR %uint %3u Reduce %3u")), 81);
    cr_assert_eq(result_in_group(GROUPS("", "%result = OpGroupBitwiseOrKHR %uint %2u Reduce %3u")),
                 3);
    cr_assert_eq(result_in_group(GROUPS("%true = OpConstantTrue %bool",
                                        "%odd = OpGroupLogicalXorKHR %bool %3u Reduce %true "
                                        "%result = OpSelect %uint %odd %1u %2u")),
                 2);
}

Test(il_kernels, an_exclusive_scan_of_bytes_starts_with_their_own_identity)
{
#define FIRST_OF(operation)                                                                        \
    result_of(build_module(                                                                        \
        assemble_module(                                                                           \
            GROUPS("", "%first = " operation                                                       \
                       " %uchar %2u ExclusiveScan %200 %result = OpSConvert %uint %first"),        \
            3),                                                                                    \
        NULL))
    cr_assert_eq(FIRST_OF("OpGroupSMin"), 127);
    cr_assert_eq(FIRST_OF("OpGroupSMax"), -128);
    cr_assert_eq(FIRST_OF("OpGroupUMin"), -1);
}

Test(il_kernels, extended_products_have_both_halves)
{
#define HALF_OF(operation, half)                                                                   \
    result_in_group(                                                                               \
        KERNEL_TEXT("", "", "%both = OpTypeStruct %uint %uint %big = OpConstant %uint 0xffffffff", \
                    "%product = " operation                                                        \
                    " %both %big %3u %result = OpCompositeExtract %uint %product " half))
    cr_assert_eq(HALF_OF("OpUMulExtended", "0"), -3);
    cr_assert_eq(HALF_OF("OpUMulExtended", "1"), 2);
    cr_assert_eq(HALF_OF("OpSMulExtended", "1"), -1);
}

Test(il_kernels, an_untyped_pointer_finds_its_overload)
{
    cr_assert_eq(
        result_in_group(KERNEL_TEXT(
            "OpCapability UntypedPointersKHR OpCapability Float16Buffer "
            "OpExtension \"SPV_KHR_untyped_pointers\" %std = OpExtInstImport \"OpenCL.std\"",
            "",
            "%float = OpTypeFloat 32 %any = OpTypeUntypedPointerKHR Function "
            "%zero = OpConstant %ulong 0 %half_5 = OpConstant %uint 0x4500",
            "%cell = OpUntypedVariableKHR %any Function %uint %half_5 "
            "%x = OpExtInst %float %std vload_half %zero %cell %result = OpConvertFToU %uint %x")),
        5);
}
