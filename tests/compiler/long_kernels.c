/* Kernels that are so long that their code is shared out among several functions. */
#include "compiler/paths.h"

#include <CL/cl_ext_sched.h>
#include <math.h>
#include <sched.h>

CL_SUITE(long_kernels);

static const char repeat[] = "#define TEN(x) x x x x x x x x x x\n"
                             "#define SYNC barrier(CLK_LOCAL_MEM_FENCE);\n";

static int passed_round(int id, int size)
{
    return INPUT(id - id % size + (id + 20) % size) + 20;
}

Test(long_kernels, forty_barriers)
{
    check_paths(repeat,
                "local int tile[64]; int x = in[id];"
                "TEN(tile[lid] = x + 1; SYNC x = tile[(lid + 1) % size]; SYNC"
                "    tile[lid] = x + 1; SYNC x = tile[(lid + 1) % size]; SYNC) out[id] = x;",
                SIZES(37), passed_round);
}

static int passed_where_asked(int id, int size)
{
    int steps = __builtin_popcount(INPUT(id / size + 1) & 1023);
    return INPUT(id - id % size + (id + steps) % size) + 10;
}

Test(long_kernels, a_row_of_conditional_barriers)
{
    check_paths(repeat,
                "local int tile[64]; int x = in[id], asked = in[get_group_id(0) + 1];"
                "TEN(if (asked & 1) { tile[lid] = x; SYNC x = tile[(lid + 1) % size]; SYNC }"
                "    x++; asked >>= 1;) out[id] = x;",
                SIZES(20), passed_where_asked);
}

static int stirred(int id, int size)
{
    unsigned x = INPUT(id), y = size;
    for (int i = 0; i < 1000; i++) {
        x += y ^ x >> 3;
        y += x * x;
    }
    return (int)x;
}

Test(long_kernels, five_thousand_instructions_in_a_row)
{
    check_paths(
        repeat,
        "uint x = in[id], y = size; TEN(TEN(TEN(x += y ^ x >> 3; y += x * x;))) out[id] = x;",
        SIZES(19), stirred);
}

static int near_fixed_point(int id, int size)
{
    (void)size;
    double x = INPUT(id);
    for (int i = 0; i < 100; i++)
        x = cos(x);
    return (int)(x * 1000) + id;
}

Test(long_kernels, a_hundred_calls_of_one_built_in)
{
    check_paths(repeat, "float x = in[id]; TEN(TEN(x = cos(x);)) out[id] = (int)(x * 1000) + id;",
                SIZES(21), near_fixed_point);
}

static void expect_stopped_in_its_loop(const char *source)
{
    cl_kernel kernel = make_kernel(build_program(source, ""), "k");
    volatile cl_int words[2] = {0};
    cl_mem out =
        CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof words, (void *)words);
    SET_ARGS(kernel, ARG(out));
    cl_event done;
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &done));
    while (!words[0])
        sched_yield();
    CL_OK(clCancelEvent(done));
    CL_OK(clFinish(cl.queue));
    cr_expect_eq(status_of(done), CL_CANCELLED_EXT);
    CL_OK(clReleaseEvent(done));
    CL_OK(clReleaseMemObject(out));
    cr_expect_eq(words[1], 0, "the kernel went on after its loop");
}

Test(long_kernels, stop_inside_any_of_their_functions)
{
    ONLY_ON_CPU("the host cannot watch its copy of a buffer");
#define BEGIN "#define TEN(x) x x x x x x x x x x\nkernel void k(global volatile int *out) {"
    expect_stopped_in_its_loop(BEGIN "TEN(out[1] = 0; barrier(2); out[1] = 0; barrier(2);"
                                     "out[1] = 0; barrier(2);) out[0] = 1; while (out[0]) {}"
                                     "barrier(2); out[1] = 1; }");
    expect_stopped_in_its_loop(BEGIN "TEN(TEN(TEN(out[1] = 0; out[1] *= 3; out[1] = 0;)))"
                                     "out[0] = 1; for (;;) {} }");
}
