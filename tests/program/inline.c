/* Kernels and functions that are declared inline, in one source and across several. */
#include "program/helpers.h"

#include <stdio.h>

CL_SUITE(inline_functions);

static const char *const spellings[] = {
    "inline",
    "__inline",
    "__inline__",
    "extern inline",
    "inline __attribute__((always_inline))",
    "inline __attribute__((gnu_inline))",
    "extern inline __attribute__((gnu_inline))",
};

/* In both sources, INLINE stands for `spelling`. */
static cl_program link_two(const char *spelling, const char *first, const char *second)
{
    char options[128];
    snprintf(options, sizeof options, "-w -D \"INLINE=%s\"", spelling);
    cl_program parts[] = {new_program(first), new_program(second)};
    for (size_t i = 0; i < BT_COUNT(parts); i++)
        CL_OK(clCompileProgram(parts[i], 0, NULL, options, 0, NULL, NULL, NULL, NULL));
    return KEEP(CL_MAKE(clLinkProgram, cl.context, 0, NULL, "", 2, parts, NULL, NULL));
}

static size_t kernel_count(cl_program program)
{
    return CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
}

Test(inline_functions, a_kernel_is_still_a_kernel)
{
    static const char source[] = SOURCE(
        INLINE int six(void) { return 6; }
        kernel INLINE void called(global int *out) { *out = six(); }
        INLINE kernel void k(global int *out);
        INLINE kernel void k(global int *out) { local int t; called(out); t = *out; *out = t + 1; });
    for (size_t i = 0; i < BT_COUNT(spellings); i++) {
        char options[128];
        snprintf(options, sizeof options, "-w -D \"INLINE=%s\"", spellings[i]);
        cl_program programs[] = {build_program(source, options),
                                 link_two(spellings[i], source, source)};
        for (size_t j = 0; j < BT_COUNT(programs); j++) {
            cr_assert_eq(kernel_count(programs[j]), 2, "%s", spellings[i]);
            cr_assert_eq(result_of(programs[j]), 7, "%s", spellings[i]);
        }
    }
}

Test(inline_functions, another_source_may_call_one)
{
    static const char definitions[] =
        SOURCE(
        INLINE int six(void) { return 6; }
        INLINE __attribute__((overloadable)) int one(float x) { return 1; }
        INLINE kernel void add(global int *out, int x) { *out += x; });
    static const char user[] = SOURCE(
        extern int six(void); __attribute__((overloadable)) int one(float);
        kernel void add(global int *, int);
        kernel void k(global int *out) { *out = six(); add(out, one(0)); });
    for (size_t i = 0; i < BT_COUNT(spellings); i++) {
        cr_assert_eq(result_of(link_two(spellings[i], definitions, user)), 7, "%s", spellings[i]);
        cr_assert_eq(result_of(link_two(spellings[i], user, definitions)), 7, "%s", spellings[i]);
    }
}

Test(inline_functions, each_source_calls_its_own_definition)
{
    static const char *const kinds[] = {"inline", "extern inline", "static inline", "static"};
    for (size_t i = 0; i < BT_COUNT(kinds); i++) {
        cl_program program =
            link_two(kinds[i], "INLINE int f(void) { return 1; } int g(void) { return f(); }",
                     "INLINE int f(void) { return 20; } int g(void);"
                     "kernel void k(global int *out) { *out = f() + g(); }");
        cr_assert_eq(result_of(program), 21, "%s", kinds[i]);
    }
}

Test(inline_functions, an_ordinary_definition_serves_those_without_their_own)
{
    cl_program program =
        link_two("inline", "INLINE int f(void) { return 1; } int g(void) { return f(); }",
                 "int f(void) { return 20; } int g(void);"
                 "kernel void k(global int *out) { *out = f() + g(); }");
    cr_assert_eq(result_of(program), 21);
}
