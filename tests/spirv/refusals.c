/* Modules that are damaged, or that need what Baton lacks. */
#include "spirv/modules.h"

CL_SUITE(il_refusals);

enum { WRITTEN_BY_TRANSLATOR = 6 << 16 };

static void expect_log(const struct bt_buffer *module, const char *words)
{
    cl_program program = from_module(module);
    CL_FAILS(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    ASSERT_HAS(log_of(program), words);
}

Test(il_refusals, what_is_no_module_makes_no_program)
{
    struct bt_buffer *module = assemble_module(STORES_3, 0);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateProgramWithIL, cl.context, NULL, 40);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateProgramWithIL, cl.context, module->data, 0);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateProgramWithIL, cl.context, module->data, 16);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateProgramWithIL, cl.context, module->data, 41);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateProgramWithIL, cl.context, STORES_3, 40);
}

Test(il_refusals, the_log_names_what_is_not_supported)
{
#define NEEDING(what) assemble_module(KERNEL_TEXT(what, "", "", "%result = OpNot %uint %1u"), 0)
    expect_log(NEEDING("OpCapability Pipes"), "OpCapability Pipes");
    expect_log(NEEDING("OpCapability Shader"), "OpCapability Shader");
    expect_log(NEEDING("OpExtension \"SPV_X_y\""), "SPV_X_y");
    expect_log(NEEDING("%set = OpExtInstImport \"GLSL.std.450\""), "GLSL.std.450");
    expect_log(compile_module("kernel void k() {}", "--target=spirv32"), "Physical32");
    expect_log(
        assemble_module(
            KERNEL_TEXT("", "OpExecutionMode %k Initializer", "", "%result = OpNot %uint %1u"), 1),
        "Initializer");
    expect_log(
        assemble_module(
            KERNEL_TEXT("", "OpEntryPoint Kernel %k \"a;b\"", "", "%result = OpNot %uint %1u"), 0),
        "\"a;b\"");
    expect_log(assemble_module(STORES_3, 7), "SPIR-V 1.7");
}

Test(il_refusals, the_log_names_what_is_wrong)
{
    expect_log(assemble_module(KERNEL_TEXT("", "", "", ""), 0), "has not been defined");
    expect_log(assemble_module(KERNEL_TEXT("", "", "", "%result = OpFAdd %uint %1u %2u"), 0),
               "FAdd");

    struct bt_buffer *module = assemble_module(STORES_3, 0);
    module->size -= sizeof(uint32_t);
    expect_log(module, "OpFunctionEnd");
    CL_FAILS(clSetProgramSpecializationConstant(from_module(module), 0, 4, &(int){0}),
             CL_INVALID_PROGRAM);
}

Test(il_refusals, a_compilers_harmless_breach_is_only_a_warning)
{
    struct bt_buffer *module = assemble_module(
        KERNEL_TEXT("", "", "%private = OpTypePointer Function %uint",
                    "%result = OpIAdd %uint %1u %2u %late = OpVariable %private Function"),
        0);
    expect_log(module, "OpVariable");

    words_of(module)[GENERATOR_WORD] = WRITTEN_BY_TRANSLATOR;
    cl_program program = build_module(module, NULL);
    ASSERT_HAS(log_of(program), "warning: the SPIR-V module is not valid");
    cr_assert_eq(result_of(program), 3);
}

Test(il_refusals, a_compilers_breach_without_a_meaning_is_an_error)
{
    struct bt_buffer *module = assemble_module(
        KERNEL_TEXT("", "", "", "%x = OpLoad %uint %out %result = OpFAdd %uint %x %x"), 0);
    words_of(module)[GENERATOR_WORD] = WRITTEN_BY_TRANSLATOR;
    expect_log(module, "FAdd");
}

Test(il_refusals, any_damage_builds_or_is_explained)
{
    struct bt_buffer *module = compile_module(
        SOURCE(kernel void k(global float *v, local int *n) {
            for (int i = 0; i < atomic_inc(n); i++)
                v[get_global_id(0)] += sin(v[i]);
        }), "-O2");
    size_t count = module->size / sizeof(uint32_t), refused = 0;
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        size_t at = 1 + next_random(&seed) % (count - 1);
        uint32_t *word = &words_of(module)[at], original = *word;
        *word = round % 2 ? original ^ 1u << next_random(&seed) % 32 : next_random(&seed) % 64;
        cl_program program = from_module(module);
        cl_int err = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
        if (err != CL_SUCCESS) {
            CL_FAILS(err, CL_BUILD_PROGRAM_FAILURE);
            ASSERT_HAS(log_of(program), "SPIR-V");
            refused++;
        }
        *word = original;
    }
    cr_assert_gt(refused, 20);
    build_module(module, NULL);
}
