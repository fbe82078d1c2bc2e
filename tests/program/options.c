/* Build options, from their spelling to their effect. */
#include "program/helpers.h"

CL_SUITE(options);

Test(options, definitions_take_the_forms_that_clients_use)
{
    static const struct {
        const char *options, *expression;
        int value;
    } cases[] = {
        {"-D A", "A", 1},
        {"  -DA=2 \t\n -D  B=3  ", "A * B", 6},
        {"-D XM2S(x)=#x", "sizeof XM2S(four)", 5},
        {"-D A=min(4,5);(void)max(6,7);", "A", 4},
        {"-D A=\"1 + 2\" -D \"B=3 + 4\"", "(A) * (B)", 21},
        {"-D A=\\\"a\\ b\\\"", "sizeof A", 4},
        {"-D A='\\n'", "A", '\n'},
        {"-D A=", "A 8", 8},
        {"-w -D A=1 -D A=2", "A", 2},
    };
    for (size_t i = 0; i < BT_COUNT(cases); i++)
        cr_assert_eq(evaluate("", cases[i].expression, cases[i].options), cases[i].value, "%s",
                     cases[i].options);
}

Test(options, bad_ones_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"-w -O3", "'-O3'"},
        {"-Xclang -ast-dump", "'-Xclang'"},
        {"-include other.h", "'-include'"},
        {"file.cl", "'file.cl'"},
        {"-cl-std=CL2.1", "'-cl-std=CL2.1' is not supported"},
        {"-create-library", "for linking only"},
        {"-w -D", "'-D' needs a value"},
        {"-I \"open", "closing quote"},
    };
    for (size_t i = 0; i < BT_COUNT(cases); i++)
        expect_refusal("", cases[i][0], CL_INVALID_BUILD_OPTIONS, cases[i][1]);
}

Test(options, a_value_is_never_taken_for_a_flag)
{
    cr_assert_eq(evaluate("#ifdef A\n#error\n#endif", "1", "-I -DA -I \"x -DA\""), 1);
}

Test(options, every_standard_one_is_accepted_and_reported)
{
    static const char all[] =
        "-cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable -cl-strict-aliasing "
        "-cl-fp32-correctly-rounded-divide-sqrt -cl-uniform-work-group-size -cl-no-subgroup-ifp "
        "-cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only "
        "-cl-fast-relaxed-math -w -Werror -cl-kernel-arg-info -g";
    cl_program program = build_program(
        "kernel void k(global int *out) { *out = sizeof 1.0 + __FAST_RELAXED_MATH__; }", all);
    cr_assert_eq(result_of(program), 5);

    char reported[sizeof all];
    CL_OK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_OPTIONS, sizeof reported,
                                reported, NULL));
    cr_assert_str_eq(reported, all);
}

Test(options, the_language_is_1_2_unless_another_is_named)
{
    cr_assert_eq(evaluate("", "__OPENCL_C_VERSION__", NULL), 120);
    cr_assert_eq(evaluate("", "__OPENCL_C_VERSION__", "-cl-std=CL1.0"), 100);
    cr_assert_eq(evaluate("", "__OPENCL_C_VERSION__", "-cl-std=CL1.1"), 110);
    cr_assert_eq(evaluate("", "__OPENCL_C_VERSION__ + __OPENCL_VERSION__", "-cl-std=CL3.0"), 610);
    cr_assert_eq(evaluate("", "__OPENCL_C_VERSION__ == CL_VERSION_3_1", "-cl-std=CL3.1"), 1);
}

Test(options, kernels_see_what_the_device_has_and_no_more)
{
    static const char absent[] = "#if defined cl_khr_mipmap_image || defined __opencl_c_pipes || "
                                 "defined __SPIR__ || defined __SPIR64__\n#error\n#endif";
    cr_assert_eq(evaluate(absent, "cl_khr_fp64 + cl_khr_subgroups + __IMAGE_SUPPORT__", ""), 3);
    cr_assert_eq(evaluate(absent, "__opencl_c_int64 + __opencl_c_images", "-cl-std=CL3.0"), 2);
}

Test(options, warnings_are_logged_silenced_or_fatal)
{
    static const char source[] = "kernel void k(global float2 *a) { global float4 *b = a; }";
    ASSERT_HAS(log_of(build_program(source, "")), "warning: incompatible pointer types");
    cr_assert_str_empty(log_of(build_program(source, "-w")));
    expect_refusal(source, "-Werror", CL_BUILD_PROGRAM_FAILURE, "incompatible pointer types");
    expect_refusal("#pragma OPENCL EXTENSION made_up : enable", "-Werror", CL_BUILD_PROGRAM_FAILURE,
                   "made_up");
}

Test(options, denormals_are_flushed_only_when_allowed)
{
    static const char half[] = "int half_of(int bits) { return as_int(as_float(bits) * 0.5f); }";
    cr_assert_eq(evaluate(half, "half_of(*out + 8)", "-cl-denorms-are-zero"), 0);
    cr_assert_eq(evaluate(half, "half_of(*out + 8)", ""), 4);
}

Test(options, explain_puts_each_kernels_remarks_in_the_log)
{
    static const char source[] =
        SOURCE(
        kernel void first(global int *p) { p[get_global_id(0)] = 1; }
        kernel void second(global int *p) { p[get_global_id(0)] = 2; }
    );
    cl_program program = build_program(source, "-baton-explain");
    ASSERT_HAS(log_of(program), "first");
    ASSERT_HAS(log_of(program), "second");
    ASSERT_HAS(log_of(build_program(source, "-baton-explain -baton-scalar")), "scalar");
}
