/* Source and headers as people save them, and what the compiler refuses. */
#include "program/helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void set_up(void)
{
    open_device();
    enter_scratch_directory();
}

static void tear_down(void)
{
    leave_scratch_directory();
    close_device();
}

TestSuite(source, .init = set_up, .fini = tear_down, .timeout = 60);

#define KERNEL "kernel void k(global int *out) { *out = __LINE__; }"
#define BYTES(literal) {(const char *)(literal), sizeof(literal) - sizeof *(literal)}

static const struct bt_span third_line_kernels[] = {
    BYTES("\xEF\xBB\xBF\n\n" KERNEL),
    BYTES("#define UNUSED \\\r\n 1\r\n" KERNEL "\r\n"),
    BYTES("// old\r\r" KERNEL),
    BYTES("// caf\xE9\n/* \xFF */\n" KERNEL "// no line end"),
    BYTES("// caf\xC3\xA9\n\n" KERNEL),
    BYTES("\n\n" KERNEL "\0\0"),
    BYTES(u"\uFEFF// café\r\n\r\n" KERNEL),
    BYTES(u"\uFEFF\n\n" KERNEL "\0"),
};

static cl_program from_bytes(struct bt_span bytes)
{
    return KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &bytes.data, &bytes.size));
}

Test(source, builds_cleanly_however_it_was_saved)
{
    for (size_t i = 0; i < BT_COUNT(third_line_kernels); i++) {
        cl_program program = from_bytes(third_line_kernels[i]);
        CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        cr_assert_str_empty(log_of(program), "case %zu", i);
        cr_assert_eq(result_of(program), 3, "case %zu", i);
    }
}

Test(source, headers_build_cleanly_however_they_were_saved)
{
    cr_assert_eq(mkdir("mes noyaux été", 0700), 0);
    for (size_t i = 0; i < BT_COUNT(third_line_kernels); i++) {
        write_bytes("mes noyaux été/k.h", third_line_kernels[i].data, third_line_kernels[i].size);
        cl_program program = build_program("#include <k.h>", "-I\"mes noyaux été\"");
        cr_assert_str_empty(log_of(program), "case %zu", i);
        cr_assert_eq(result_of(program), 3, "case %zu", i);
    }
}

Test(source, utf16_that_cannot_be_read_is_named)
{
    expect_refusal((const char *)u"\uFEFF" KERNEL, "", CL_BUILD_PROGRAM_FAILURE, "UTF-16");
    expect_refusal("\xFE\xFF", "", CL_BUILD_PROGRAM_FAILURE, "UTF-16");

    cl_program unmarked = from_bytes((struct bt_span)BYTES(u"" KERNEL));
    CL_FAILS(clBuildProgram(unmarked, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    ASSERT_HAS(log_of(unmarked), "UTF-16");
}

Test(source, strings_are_joined_without_their_terminators)
{
    const char *strings[] = {"kernel void k(global int *out) { *o", "ut = 4ignored", "2; }"};
    size_t lengths[] = {strlen(strings[0]) + 1, 6, 0};
    cl_program program = KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 3, strings, lengths));
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(result_of(program), 42);

    char joined[64];
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof joined, joined, NULL));
    cr_assert_str_eq(joined, "kernel void k(global int *out) { *out = 42; }");
}

Test(source, includes_follow_the_hosts_current_directory)
{
    cr_assert_eq(mkdir("other", 0700), 0);
    write_text("value.h", "#define VALUE 1");
    write_text("other/value.h", "#define VALUE 2");
    cr_assert_eq(evaluate("#include \"value.h\"", "VALUE", ""), 1);
    cr_assert_eq(chdir("other"), 0);
    cr_assert_eq(evaluate("#include \"value.h\"", "VALUE", ""), 2);
}

Test(source, pragma_once_knows_a_header_by_any_path)
{
    cr_assert_eq(mkdir("sub", 0700), 0);
    write_text("once.h", "#pragma once\nconstant int once = 5;");
    cr_assert_eq(evaluate("#include \"once.h\"\n#include \"sub/../once.h\"", "once", ""), 5);
}

Test(source, including_a_pipe_fails_at_once)
{
    cr_assert_eq(mkfifo("pipe.h", 0600), 0);
    expect_refusal("#include \"pipe.h\"", "", CL_BUILD_PROGRAM_FAILURE, "pipe.h");
}

Test(source, other_vendors_pragmas_and_attributes_pass_silently)
{
    cl_program program = build_program("#pragma OPENCL EXTENSION cl_amd_printf : enable\n"
                                       "#pragma nounroll_and_more\n"
                                       "inline int seven(void) { return 7; }\n"
                                       "__attribute__((num_simd_work_items(4))) kernel\n"
                                       "void k(global int *out) { *out = seven(); }",
                                       "");
    cr_assert_str_empty(log_of(program));
    cr_assert_eq(result_of(program), 7);
}

Test(source, errors_come_with_their_place)
{
    expect_refusal("\nkernel void k(global int *p) { *p = nothing; }", "", CL_BUILD_PROGRAM_FAILURE,
                   "<source>:2:37: error: use of undeclared identifier 'nothing'");
}

Test(source, what_cannot_run_is_refused_at_build_time)
{
    static const char *const cases[][2] = {
        {"int gone(int); kernel void k(global int *p) { *p = gone(1); }",
         "'gone' is used but never defined"},
        {"__attribute__((overloadable)) int gone(int); kernel void k() { gone(1); }",
         "'gone' is used but never defined"},
        {"float sinf(float); kernel void k(global float *p) { *p = sinf(*p); }",
         "'sinf' is used but never defined"},
        {"extern constant int gone; kernel void k(global int *p) { *p = gone; }",
         "'gone' is used but never defined"},
        {"kernel void k(global int *p) { int a[1 << 28]; a[*p] = 1; *p = a[0]; }",
         "private memory"},
    };
    for (size_t i = 0; i < BT_COUNT(cases); i++)
        expect_refusal(cases[i][0], "-w", CL_BUILD_PROGRAM_FAILURE, cases[i][1]);
}

Test(source, a_variable_is_aligned_to_at_most_a_page)
{
    static const char source[] = SOURCE(
        global int everywhere ALIGNED;
        int address_in_frame(int depth) {
            int mine ALIGNED;
            return depth ? address_in_frame(depth - 1) ^ address_in_frame(0) : (int)&mine;
        }
        kernel void k(global int *out) {
            local int shared ALIGNED;
            int mine ALIGNED;
            volatile int bits = (int)&everywhere | (int)&shared | (int)&mine;
            *out = 7 + ((bits | address_in_frame(get_global_size(0))) & 4095);
        });
    for (unsigned alignment = 4096; alignment <= 4U << 20; alignment *= 32) {
        char options[80];
        snprintf(options, sizeof options, "-w -cl-std=CL3.0 -DALIGNED=__attribute__((aligned(%u)))",
                 alignment);
        cl_program program = new_program(source);
        CL_OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
        cr_assert_eq(strstr(log_of(program), "more alignment") != NULL, alignment > 4096);
        cr_assert_eq(result_of(program), 7, "aligned to %u", alignment);
    }
}

Test(source, what_no_kernel_reaches_need_not_resolve)
{
    cr_assert_eq(evaluate("int gone(void); int unused(void) { return gone(); }", "6", ""), 6);
}

Test(source, generated_code_may_nest_deeply)
{
    struct bt_buffer source = {0};
    bt_buffer_printf(&source, "int sum(int x) { return x");
    for (int i = 0; i < 150000; i++)
        bt_buffer_printf(&source, "+ x");
    bt_buffer_printf(&source, "; }");
    cr_assert_str_empty(log_of(build_program(source.data, "")));
    bt_buffer_free(&source);
}

Test(source, one_over_the_size_limit_is_refused)
{
    size_t size = (64 << 20) + 1;
    char *spaces = calloc(size + 1, 1);
    expect_refusal(memset(spaces, ' ', size), "", CL_BUILD_PROGRAM_FAILURE, "limit of 64 MiB");
    free(spaces);
}
