/* Programs in SPIR-V as objects: queries, binaries, linking and specialisation. */
#include "spirv/modules.h"

CL_SUITE(il_program);

enum { SPIRV_EXTENSIONS = 0x12BA, SPIRV_CAPABILITIES = 0x12BB };

Test(il_program, every_version_that_the_device_lists_builds)
{
    cl_name_version versions[16];
    size_t size;
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_ILS_WITH_VERSION, sizeof versions, versions, &size));
    cr_assert_geq(size / sizeof *versions, 5);
    for (size_t i = 0; i < size / sizeof *versions; i++) {
        cr_assert_str_eq(versions[i].name, "SPIR-V");
        unsigned minor = CL_VERSION_MINOR(versions[i].version);
        cr_assert_eq(result_of(build_module(assemble_module(STORES_3, minor), NULL)), 3);
    }
}

Test(il_program, a_module_may_declare_all_that_the_device_lists)
{
    const char *extensions[128];
    cl_uint capabilities[128];
    size_t extension_bytes, capability_bytes;
    CL_OK(clGetDeviceInfo(cl.device, SPIRV_EXTENSIONS, sizeof extensions, extensions,
                          &extension_bytes));
    CL_OK(clGetDeviceInfo(cl.device, SPIRV_CAPABILITIES, sizeof capabilities, capabilities,
                          &capability_bytes));
    cr_assert(extension_bytes && capability_bytes);

    struct bt_buffer text = {0};
    for (size_t i = 0; i < capability_bytes / sizeof *capabilities; i++)
        bt_buffer_printf(&text, "OpCapability !%u\n", capabilities[i]);
    for (size_t i = 0; i < extension_bytes / sizeof *extensions; i++)
        bt_buffer_printf(&text, "OpExtension \"%s\"\n", extensions[i]);
    bt_buffer_printf(&text, "%s", strstr(STORES_3, "OpMemoryModel"));
    cr_assert_eq(result_of(build_module(assemble_module(text.data, 6), NULL)), 3);
    bt_buffer_free(&text);
}

Test(il_program, takes_either_byte_order)
{
    struct bt_buffer *module = assemble_module(STORES_3, 0);
    for (size_t i = 0; i < module->size / sizeof(uint32_t); i++)
        words_of(module)[i] = __builtin_bswap32(words_of(module)[i]);
    cr_assert_eq(result_of(build_module(module, NULL)), 3);
}

Test(il_program, gives_back_its_module_and_no_source)
{
    struct bt_buffer *module = assemble_module(STORES_3, 0);
    cl_program program = from_module(module);
    char copy[1024];
    size_t size;
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof copy, copy, &size));
    cr_assert(size == module->size && memcmp(copy, module->data, size) == 0);
    cr_assert_eq(CL_INFO(char, clGetProgramInfo, program, CL_PROGRAM_SOURCE), '\0');

    CL_OK(clGetProgramInfo(new_program("int f();"), CL_PROGRAM_IL, 0, NULL, &size));
    cr_assert_eq(size, 0);
}

Test(il_program, has_a_binary_like_any_other)
{
    struct bt_buffer binary = binary_of(build_module(assemble_module(STORES_3, 0), "-DUNUSED -w"));
    cl_program again = from_binary(&binary);
    CL_OK(clBuildProgram(again, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(result_of(again), 3);
    bt_buffer_free(&binary);
}

Test(il_program, links_with_spirv_and_with_source)
{
    cl_program parts[] = {
        from_module(compile_module("int twice(int); kernel void k(global int *out)"
                                   "{ *out = twice(3); }",
                                   "-O2")),
        new_program("int add(int, int); int twice(int x) { return add(x, x); }"),
        from_module(compile_module("int add(int x, int y) { return x + y; }", "-O0")),
    };
    for (size_t i = 0; i < BT_COUNT(parts); i++)
        CL_OK(clCompileProgram(parts[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program linked = CL_MAKE(clLinkProgram, cl.context, 0, NULL, NULL, 3, parts, NULL, NULL);
    cr_assert_eq(result_of(KEEP(linked)), 6);

    CL_FAILS(clBuildProgram(parts[0], 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    ASSERT_HAS(log_of(parts[0]), "'twice' is used but never defined");
}

/* It stores `flag ? small + (wide >> 32) : 0`. */
static const char specialisable[] = KERNEL_TEXT(
    "OpCapability Int8",
    "OpDecorate %flag SpecId 1 OpDecorate %small SpecId 20 OpDecorate %wide SpecId 300",
    "%uchar = OpTypeInt 8 0 %32 = OpConstant %ulong 32 %flag = OpSpecConstantTrue %bool "
    "%small = OpSpecConstant %uchar 5 %wide = OpSpecConstant %ulong 0x200000000",
    "%high = OpShiftRightLogical %ulong %wide %32 %a = OpUConvert %uint %high "
    "%b = OpUConvert %uint %small %sum = OpIAdd %uint %a %b %result = OpSelect %uint %flag %sum "
    "%0u");

static int result_of_build(cl_program program)
{
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    struct bt_buffer binary = binary_of(program); /* a kernel would forbid the next build */
    cl_program copy = from_binary(&binary);
    bt_buffer_free(&binary);
    CL_OK(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    return result_of(copy);
}

Test(il_program, each_build_has_the_constants_that_were_set_last)
{
    cl_program program = from_module(assemble_module(specialisable, 0));
    cr_assert_eq(result_of_build(program), 7);
    CL_OK(clSetProgramSpecializationConstant(program, 20, 1, &(cl_uchar){9}));
    CL_OK(clSetProgramSpecializationConstant(program, 20, 1, &(cl_uchar){200}));
    cr_assert_eq(result_of_build(program), 202);
    CL_OK(clSetProgramSpecializationConstant(program, 300, 8, &(cl_ulong){(cl_ulong)40 << 32}));
    CL_OK(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){2}));
    cr_assert_eq(result_of_build(program), 240);
    CL_OK(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){0}));
    cr_assert_eq(result_of_build(program), 0);
}

Test(il_program, a_wrong_constant_is_refused_and_changes_nothing)
{
    cl_program program = from_module(assemble_module(specialisable, 0));
    cl_ulong zero = 0;
    CL_FAILS(clSetProgramSpecializationConstant(program, 2, 1, &zero), CL_INVALID_SPEC_ID);
    CL_FAILS(clSetProgramSpecializationConstant(program, 20, 4, &zero), CL_INVALID_VALUE);
    CL_FAILS(clSetProgramSpecializationConstant(program, 20, 1, NULL), CL_INVALID_VALUE);
    CL_FAILS(clSetProgramSpecializationConstant(new_program("int f();"), 20, 1, &zero),
             CL_INVALID_PROGRAM);
    cr_assert_eq(result_of_build(program), 7);
}
