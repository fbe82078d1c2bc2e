/* The vectorised path against the scalar one, on random kernels. The scalar one is mostly left
 * unoptimised, which is quicker and shares less with what it checks.
 *
 * RANDOM_KERNELS=FIRST,COUNT in the environment runs other seeds, or more. */
#include "compiler/generator.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUICK_COUNT = 15 };

struct results {
    cl_uint out[OUTPUTS_PER_ITEM * MOST_ITEMS], totals[TOTAL_WORDS];
};

static void run(const struct random_kernel *random, cl_mem input, const char *options,
                struct results *results)
{
    const char *source = random->source.data;
    cl_program program = CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL);
    cr_assert_eq(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_SUCCESS, "%s", source);
    cl_kernel kernel = CL_MAKE(clCreateKernel, program, "k");

    memset(results, 0, sizeof *results);
    cl_mem out =
        CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof results->out, results->out);
    cl_mem totals = CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof results->totals,
                            results->totals);
    SET_ARGS(kernel, ARG(out), ARG(input), ARG(totals), ARG(random->n));
    cl_event done;
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 3, NULL, random->global_size, random->local_size,
                                 0, NULL, &done));
    cr_assert_eq(clWaitForEvents(1, &done), CL_SUCCESS, "%s did not run:\n%s", options, source);
    CL_OK(clReleaseEvent(done));
    CL_OK(clReleaseMemObject(out));
    CL_OK(clReleaseMemObject(totals));
    CL_OK(clReleaseKernel(kernel));
    CL_OK(clReleaseProgram(program));
}

static void compare_paths(const char *cpu, bool can_run, unsigned long first)
{
    static struct results scalar, vector;
    static cl_uint words[INPUT_WORDS];
    if (!can_run)
        cr_skip_test("this machine cannot run code for %s", cpu);
    unsigned long count = QUICK_COUNT;
    char *asked = getenv("RANDOM_KERNELS");
    if (asked) {
        first = strtoul(asked, &asked, 10);
        count = *asked == ',' ? strtoul(asked + 1, NULL, 10) : 1;
        setenv("BATON_CACHE", "0", true);
    }
    setenv("BATON_CPU", cpu, true);
    open_device();
    cl_mem input = make_buffer(sizeof words, NULL);

    for (unsigned long seed = first; seed < first + count; seed++) {
        struct random_kernel kernel = generate_kernel(seed);
        fill_random(words, sizeof words, seed);
        write_buffer(input, words, sizeof words);
        run(&kernel, input, seed % 8 ? "-w -cl-opt-disable" : "-w -baton-scalar", &scalar);
        run(&kernel, input, "-w -baton-vector", &vector);
        cr_expect_arr_eq(&vector, &scalar, sizeof scalar,
                         "seed %lu, %zux%zu in groups of %zux%zu, n = %d:\n%s", seed,
                         kernel.global_size[0], kernel.global_size[1], kernel.local_size[0],
                         kernel.local_size[1], kernel.n, kernel.source.data);
        bt_buffer_free(&kernel.source);
    }
    close_device();
}

TestSuite(random_kernels, .timeout = 7200);

Test(random_kernels, agree_on_sse42)
{
    compare_paths("x86-64-v2", __builtin_cpu_supports("sse4.2"), 0);
}

Test(random_kernels, agree_on_avx2)
{
    compare_paths("x86-64-v3", __builtin_cpu_supports("avx2"), QUICK_COUNT);
}

Test(random_kernels, agree_on_avx512)
{
    compare_paths("x86-64-v4", __builtin_cpu_supports("avx512vl"), 2 * QUICK_COUNT);
}
