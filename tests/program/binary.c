/* Program binaries. */
#include "program/helpers.h"

#include "util/file.h"
#include "util/hash.h"

CL_SUITE(binary);

enum { HEADER_SIZE = 40, CHECKSUM_AT = 8, VERSION_AT = 24 };

static const char source[] = "kernel void k(global int *out) { *out = VALUE; }";

static void expect_invalid(const struct bt_buffer *binary, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int status = CL_SUCCESS;
    CL_MAKE_FAILS(CL_INVALID_BINARY, clCreateProgramWithBinary, cl.context, 1, &cl.device, &size,
                  &bytes, &status);
    cr_assert_eq(status, CL_INVALID_BINARY);
}

static void correct_checksum(struct bt_buffer *binary)
{
    struct bt_hash hash =
        bt_hash((struct bt_span){binary->data + VERSION_AT, binary->size - VERSION_AT});
    memcpy(binary->data + CHECKSUM_AT, &hash, sizeof hash);
}

Test(binary, of_version_1_still_runs)
{
    struct bt_buffer binary = {0};
    cr_assert(bt_read_file(BATON_SOURCE_DIR "/tests/program/version1.bin", 1 << 20, &binary));
    cl_program program = from_binary(&binary);
    bt_buffer_free(&binary);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));

    struct {
        cl_char tag;
        cl_float4 weights;
    } parameters = {2, {{1, 4, 9, 16}}};
    int result;
    cl_mem out = make_buffer(sizeof result, NULL);
    cl_kernel kernel = make_kernel(program, "weigh");
    SET_ARGS(kernel, ARG(out), {sizeof parameters, &parameters}, LOCAL_ARG(4 * sizeof(int)));
    launch(kernel, 4, 0);
    read_buffer(out, &result, sizeof result);
    cr_assert_eq(result, 4321 * 2 + 100);
}

Test(binary, builds_again_unchanged_whatever_the_options_define)
{
    struct bt_buffer first = binary_of(build_program(source, "-DVALUE=7"));
    cl_program program = from_binary(&first);
    CL_MAKE_FAILS(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
    CL_OK(clBuildProgram(program, 0, NULL, "-DVALUE=8 -cl-fast-relaxed-math", NULL, NULL));
    cr_assert_eq(result_of(program), 7);

    struct bt_buffer second = binary_of(program);
    cr_assert(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
    bt_buffer_free(&first);
    bt_buffer_free(&second);
}

Test(binary, of_an_executable_leaves_out_what_no_kernel_uses)
{
    cl_program program = build_program("constant char table[50000] = {[0 ... 49999] = 1};"
                                       "int unused(int i) { return table[i]; } kernel void k() {}",
                                       "");
    cr_assert_lt(CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 10000);
}

Test(binary, of_an_object_links_or_builds)
{
    cl_program object = new_program(source);
    CL_OK(clCompileProgram(object, 0, NULL, "-DVALUE=5", 0, NULL, NULL, NULL, NULL));
    struct bt_buffer binary = binary_of(object);
    cl_program loaded = from_binary(&binary);
    bt_buffer_free(&binary);

    cl_program linked = CL_MAKE(clLinkProgram, cl.context, 0, NULL, "", 1, &loaded, NULL, NULL);
    cr_assert_eq(result_of(KEEP(linked)), 5);
    CL_OK(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(result_of(loaded), 5);
}

Test(binary, keeps_the_options_that_change_results)
{
    struct bt_buffer binary = binary_of(
        build_program(source, "-DVALUE=as_int(as_float(*out+8)*0.5f)+1 -cl-denorms-are-zero"));
    cl_program program = from_binary(&binary);
    bt_buffer_free(&binary);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(result_of(program), 1);
}

Test(binary, is_invalid_after_any_change_or_cut)
{
    struct bt_buffer binary = binary_of(build_program(source, "-DVALUE=1"));
    for (size_t i = 0; i < binary.size; i += i < HEADER_SIZE ? 1 : 97) {
        binary.data[i] ^= 1;
        expect_invalid(&binary, binary.size);
        binary.data[i] ^= 1;
        if (i > 0)
            expect_invalid(&binary, i);
    }
    expect_invalid(&binary, binary.size + 1);
    bt_buffer_free(&binary);
}

Test(binary, of_a_later_version_is_invalid)
{
    struct bt_buffer binary = binary_of(build_program(source, "-DVALUE=1"));
    binary.data[VERSION_AT] = 99;
    correct_checksum(&binary);
    expect_invalid(&binary, binary.size);
    bt_buffer_free(&binary);
}

Test(binary, with_a_good_header_on_bad_bitcode_fails_to_build)
{
    struct bt_buffer binary = binary_of(build_program(source, "-DVALUE=1"));
    fill_random(binary.data + HEADER_SIZE + 64, binary.size - HEADER_SIZE - 64, 1);
    correct_checksum(&binary);
    cl_program program = from_binary(&binary);
    bt_buffer_free(&binary);
    CL_FAILS(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    ASSERT_HAS(log_of(program), "error: ");
}

Test(binary, with_barriers_runs_at_sizes_that_its_maker_never_used)
{
    struct bt_buffer binary = binary_of(build_program(
        "kernel void k(global int *out) { local int t[64]; int i = get_local_id(0);"
        "t[i] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[get_local_size(0) - 1 - i]; }",
        ""));
    cl_program program = from_binary(&binary);
    bt_buffer_free(&binary);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = make_kernel(program, "k");
    int *out = make_shared(64 * sizeof *out);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, out));
    for (int size = 1; size <= 64; size += 21) {
        launch(kernel, size, size);
        cr_assert(out[0] == size - 1 && out[size - 1] == 0);
    }
}
