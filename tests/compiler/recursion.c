/* The standard forbids recursion, but programs have it. */
#include "compiler/paths.h"

#include "util/buffer.h"

#include <string.h>

CL_SUITE(recursion);

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int fibonacci_and_parity(int id, int size)
{
    (void)size;
    return fibonacci(INPUT(id) % 13) * (INPUT(id) % 2 ? -1 : 1);
}

Test(recursion, goes_to_another_depth_in_each_lane)
{
    check_paths(SOURCE(
                    int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
                    int odd(int n);
                    int even(int n) { return n ? odd(n - 1) : 1; }
                    int odd(int n) { return n ? even(n - 1) : -1; }
                ),
        "out[id] = fibonacci(in[id] % 13) * even(in[id] % 64);", SIZES(7, 40),
        fibonacci_and_parity);
}

static int triangle(int id, int size)
{
    (void)size;
    unsigned long n = 300000 + id;
    return (int)(n * (n + 1) / 2);
}

Test(recursion, needs_no_stack_for_a_tail_call)
{
    check_paths("uint sum(uint n, uint s) { return n ? sum(n - 1, s + n) : s; }",
                "out[id] = sum(300000 + id, 0);", SIZES(16), triangle);
}

static int frames_intact(int id, int size)
{
    (void)size;
    int depth = INPUT(id) % 6;
    return depth * id + depth * (depth + 1) / 2;
}

Test(recursion, gives_each_call_its_own_arrays)
{
#define NESTED(length)                                                                             \
    "int nest(int n, int x) { int a[" #length "]; if (!n) return 0;"                               \
    "  for (int i = 0; i < " #length "; i++) a[i] = x + i;"                                        \
    "  int below = nest(n - 1, x); return below + a[n]; }"
    check_paths(NESTED(40), "out[id] = nest(in[id] % 6, id);", SIZES(24), frames_intact);
    if (!is_on_gpu())
        check_paths(NESTED(100000), "out[id] = nest(in[id] % 6, id);", SIZES(8), frames_intact);
}

Test(recursion, may_start_from_the_kernel_itself)
{
    cl_int words[4] = {3, 2, 1, 0};
    cl_kernel kernel =
        build_kernel("kernel void k(global int *p) { if (*p) k(p + 1); *p += 5; }", "");
    cl_mem buffer = make_buffer(sizeof words, words);
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, 1, 1);
    read_buffer(buffer, words, sizeof words);
    cr_expect_arr_eq(words, ((cl_int[]){8, 7, 6, 5}), sizeof words);
}

static void expect_failure(const char *function, const char *options)
{
    struct bt_buffer source = {0};
    bt_buffer_printf(
        &source,
        "%s kernel void k(global uint *p) { p[get_global_id(0)] = f(p, get_global_id(0)); }",
        function);
    cl_kernel kernel = build_kernel(source.data, options);
    cl_mem words = make_buffer(256 * sizeof(cl_uint), NULL);
    SET_ARGS(kernel, ARG(words));
    cl_event done;
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){256}, NULL, 0, NULL, &done));
    CL_FAILS(clWaitForEvents(1, &done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_expect_eq(status_of(KEEP(done)), CL_OUT_OF_RESOURCES, "%s %s", function, options);
    bt_buffer_free(&source);
}

Test(recursion, without_an_end_fails_its_event_and_nothing_else)
{
#define F "uint f(global uint *p, uint n)"
    static const char *const options[] = {"-w -baton-scalar", "-w -baton-vector",
                                          "-w -cl-opt-disable", "-w -cl-denorms-are-zero"};
    for (size_t i = 0; i < BT_COUNT(options); i++) {
        expect_failure(F "{ uint a[3 << 20]; a[p[0]] = n; a[0] = f(p, n); return a[p[1]]; }",
                       options[i]);
        expect_failure(F "{ return n == 100 ? f(p, n) / 3 : n; }", options[i]);
        if (is_on_stand_in()) /* which would take minutes over the tail calls */
            continue;
        expect_failure(F "{ return f(p, n + 1); }", options[i]);
        expect_failure(F "; uint g(global uint *p) { return f(p, 0); }" F "{ return g(p); }",
                       options[i]);
    }

    cl_float tiny = 0x1p-140F;
    cl_mem word = make_buffer(sizeof tiny, &tiny);
    cl_kernel kernel = build_kernel("kernel void k(global float *p) { *p *= 2; }", "");
    SET_ARGS(kernel, ARG(word));
    launch(kernel, 1, 1);
    clFinish(cl.queue);
    read_buffer(word, &tiny, sizeof tiny);
    cr_expect_eq(tiny, 0x1p-139F);
}

Test(recursion, around_a_barrier_is_a_build_error)
{
    cr_expect_not_null(strstr(failed_build_log(SOURCE(
        void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
        void down(int n);
        void across(int n) { down(n - 1); }
        void down(int n) { if (n) across(n); sync(); }
        kernel void k(int n) { across(n); }
    ), ""), "is recursive, so it cannot hold a barrier"));
}

Test(recursion, is_not_needed_to_reach_too_many_barriers)
{
    cr_expect_not_null(strstr(
        failed_build_log("#define LAYER(name, f) void name(void) { f(); f(); f(); f(); f(); f(); "
                         "f(); f(); f(); f(); }\n"
                         "void f0(void) { barrier(CLK_LOCAL_MEM_FENCE); }"
                         "LAYER(f1, f0) LAYER(f2, f1) LAYER(f3, f2) LAYER(f4, f3) LAYER(f5, f4)"
                         "kernel void k(void) { f5(); }",
                         ""),
        "'f5' reaches a barrier by more than 16,384"));
}
