/* Inline assembly: this processor's runs, and another's matters only where a kernel reaches it. */
#include "program/helpers.h"

#include <stdio.h>

CL_SUITE(assembly);

enum { ITEMS = 100 };

static const char *const modes[] = {"", "-baton-scalar", "-baton-vector", "-cl-opt-disable"};

/* Lasts until the next call. */
static const char *in_kernel(const char *preamble, const char *body)
{
    static char source[2048];
    snprintf(source, sizeof source,
             "%s\nkernel void k(global int *out) { int id = get_global_id(0), x = id; %s }",
             preamble, body);
    return source;
}

static void expect_triples(const char *source, const char *options)
{
    int out[ITEMS];
    cl_mem buffer = make_buffer(sizeof out, NULL);
    cl_program program = build_program(source, options);
    cr_assert_str_empty(log_of(program));
    cl_kernel kernel = make_kernel(program, "k");
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, ITEMS, 0);
    read_buffer(buffer, out, sizeof out);
    for (int i = 0; i < ITEMS; i++)
        cr_assert_eq(out[i], 3 * i, "%d at %d with '%s' in: %s", out[i], i, options, source);
}

Test(assembly, this_processors_runs_with_each_kind_of_operand)
{
    static const char *const bodies[] = {
        SOURCE(__asm__("imull %1, %0" : "+r"(x) : "r"(3) : "cc"); out[id] = x;),
            SOURCE(ulong low = 6 * id, high;
               __asm__("mulq %2" : "+a"(low), "=d"(high) : "rm"(1ul << 63)); out[id] = high;),
                SOURCE(__asm__ volatile("lock addl %1, %0" : "+m"(out[id]) : "ir"(3 * id));),
                    SOURCE(__asm__("movl %1, (%0)" : : "r"(out + id), "r"(3 * id) : "memory");),
                        SOURCE(float4 v = id; __asm__("addps %0, %0" : "+x"(v)); out[id] = v.w + id;),
                               SOURCE(__asm__("cmpl $7, %1" : "=@ccz"(x) : "r"(id)); out[id] = 3 * id + x - (id == 7);),
                                           SOURCE(__asm__("{shll %[n], %0|shl %0, %[n]}" : "+r"(x) : [n] "I"(1)); out[id] = x + id;),
                                               SOURCE(__asm__("movl %0, %%ecx; lea (%%ecx, %%ecx, 2), %0" : "+r"(x) : : "ecx");
               out[id] = x;),
                                           };
    for (size_t i = 0; i < BT_COUNT(bodies); i++)
        for (size_t mode = 0; mode < BT_COUNT(modes); mode++)
            expect_triples(in_kernel("", bodies[i]), modes[mode]);
}

static const char *const foreign[] = {
    SOURCE(__asm__("mov.u32 %r1, %laneid;");),
        SOURCE(__asm__("mul.hi.u32 %0, %0, %1;" : "+r"(x) : "n"(3));),
            SOURCE(float f; __asm__("ex2.approx.f32 %0, %1;" : "=f"(f) : "f"((float)x)); x = f;),
                   SOURCE(long l; __asm__("cvt.s64.s16 %0, %1;" : "=l"(l) : "h"((short)x)); x = l;),
                          SOURCE(__asm__ volatile("{ .reg .pred p; { mov.u32 %0, 1; } }" : "=r"(x));),
                                 SOURCE(__asm__("v_add_u32 %0, %1, %2" : "=v"(x) : "s"(x), "I"(64) : "vcc");),
                                     SOURCE(__asm__("s_mov_b32 %0, %1" : "=s"(x) : "{v1}"(x) : "v3");),
};

Test(assembly, another_processors_is_harmless_where_a_constant_switches_it_off)
{
    struct bt_buffer helper = {0};
    bt_buffer_printf(&helper, "int triple(int x, bool on_gpu) { if (!on_gpu) return 3 * x;");
    for (size_t i = 0; i < BT_COUNT(foreign); i++)
        bt_buffer_printf(&helper, "{ %s }", foreign[i]);
    bt_buffer_printf(&helper, "return x; }");
    for (size_t mode = 0; mode < BT_COUNT(modes); mode++)
        expect_triples(in_kernel(helper.data, "out[id] = triple(x, false);"), modes[mode]);
    bt_buffer_free(&helper);
}

Test(assembly, a_constant_switches_it_off_in_a_function_that_is_really_called)
{
    static const char helpers[] = SOURCE(
        __attribute__((noinline)) int same(int x, bool on_gpu) {
            if (on_gpu) __asm__("mov.u32 %0, %0;" : "+r"(x));
            return x;
        }
        __attribute__((noinline)) int twice(int x, int vendor) { return 2 * same(x, vendor == 1); });
    for (size_t mode = 0; mode < BT_COUNT(modes); mode++)
        expect_triples(in_kernel(helpers, "out[id] = twice(x, 2) + twice(x, 3) - same(x, false);"),
                       modes[mode]);
}

Test(assembly, another_processors_fails_the_build_where_it_can_be_reached)
{
    for (size_t i = 0; i < BT_COUNT(foreign); i++) {
        char body[256];
        snprintf(body, sizeof body, "if (*out) { %s } out[id] = x;", foreign[i]);
        expect_refusal(in_kernel("", body), "", CL_BUILD_PROGRAM_FAILURE,
                       "kernel 'k' reaches inline assembly");
    }
}

Test(assembly, the_log_says_what_is_wrong_with_it)
{
    static const char *const cases[][3] = {
        {"", "__asm__(\"nonsense\");", "invalid instruction mnemonic 'nonsense'"},
        {"__asm__(\"nonsense\");", "", "invalid instruction mnemonic 'nonsense'"},
        {"", "__asm__(\"call nowhere\");", "undefined symbol: nowhere"},
        {"", "__asm__ goto(\"jmp %l0\" : : : : end); *out = 1; end:;", "'asm goto'"},
    };
    for (size_t i = 0; i < BT_COUNT(cases); i++)
        expect_refusal(in_kernel(cases[i][0], cases[i][1]), "", CL_BUILD_PROGRAM_FAILURE,
                       cases[i][2]);
}

Test(assembly, it_is_the_link_that_finds_what_can_be_reached)
{
    cl_program parts[] = {
        new_program("int f(int x, int on) { if (on) __asm__(\"bar.sync 0;\"); return x; }"),
        new_program("int f(int, int); kernel void k(global int *o) { *o = f(4, 0); }"),
        new_program("int f(int, int); kernel void k(global int *o) { *o = f(4, 1); }")};
    for (size_t i = 0; i < BT_COUNT(parts); i++)
        CL_OK(clCompileProgram(parts[i], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(
        result_of(KEEP(CL_MAKE(clLinkProgram, cl.context, 0, NULL, "", 2, parts, NULL, NULL))), 4);

    cl_int err;
    parts[1] = parts[2];
    cl_program failed = KEEP(clLinkProgram(cl.context, 0, NULL, "", 2, parts, NULL, NULL, &err));
    CL_FAILS(err, CL_LINK_PROGRAM_FAILURE);
    ASSERT_HAS(log_of(failed), "bar.sync");
}
