/* Scattered additions to a buffer, in launches that are large enough for specialised code. */
#include "support/support.h"

#include <CL/cl_ext_sched.h>
#include <sched.h>

CL_SUITE(privatised_atomics);

enum { ITEMS = 40000, GROUP = 64, BINS = 6007 };

static const char prelude[] = "-DBINS=6007 -DID=(uint)get_global_id(0) -DBIN=(ID*ID%6007)";

static unsigned bin_of(unsigned id)
{
    return id * id % BINS;
}

Test(privatised_atomics, add_up_on_both_sides_of_their_end)
{
    static cl_int narrow[BINS], expected_narrow[BINS];
    static cl_ulong wide[BINS], expected_wide[BINS];
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(char unused, global int *narrow, local uint *tile, global ulong *wide) {
            local uint own[64];
            own[get_local_id(0)] = tile[get_local_id(0)] = BIN;
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(narrow + tile[63 - get_local_id(0)], 3);
            if (ID % 5) atomic_dec(narrow + BINS - 1 - BIN);
            atomic_inc(narrow + 9);
            barrier(CLK_LOCAL_MEM_FENCE);
            atom_add(wide + own[get_local_id(0)], (ulong)ID << 20);
        }
    ), prelude);
    fill_random(expected_narrow, sizeof expected_narrow, 1);
    for (int i = 0; i < BINS; i++)
        expected_narrow[i] /= 2;
    cl_mem narrow_bins = make_buffer(sizeof narrow, expected_narrow);
    cl_mem wide_bins = make_buffer(sizeof wide, expected_wide);
    cl_char unused = 0;
    SET_ARGS(kernel, ARG(unused), ARG(narrow_bins), LOCAL_ARG(GROUP * sizeof(cl_uint)),
             ARG(wide_bins));
    for (int round = 0; round < 3; round++) {
        launch(kernel, ITEMS, GROUP);
        for (unsigned id = 0; id < ITEMS; id++) {
            expected_narrow[bin_of(id)] += 3;
            expected_narrow[BINS - 1 - bin_of(id)] -= id % 5 != 0;
            expected_narrow[9]++;
            expected_wide[bin_of(id)] += (cl_ulong)id << 20;
        }
    }
    read_buffer(narrow_bins, narrow, sizeof narrow);
    read_buffer(wide_bins, wide, sizeof wide);
    cr_expect_arr_eq(narrow, expected_narrow, sizeof narrow);
    cr_expect_arr_eq(wide, expected_wide, sizeof wide);
}

Test(privatised_atomics, take_in_reals_under_relaxed_math)
{
    static float got[BINS], expected[BINS];
    const char *source = SOURCE(
        kernel void k(global atomic_float *bins) {
            uint id = get_global_id(0);
            atomic_fetch_sub_explicit(bins + id * id % 6007, 0.5f, memory_order_relaxed);
        }
    );
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0 -cl-fast-relaxed-math");
    cl_mem bins = make_buffer(sizeof got, NULL);
    SET_ARGS(kernel, ARG(bins));
    launch(kernel, ITEMS, GROUP);
    for (unsigned id = 0; id < ITEMS; id++)
        expected[bin_of(id)] -= 0.5F;
    read_buffer(bins, got, sizeof got);
    cr_expect_arr_eq(got, expected, sizeof got);
}

static void expect_additions_seen(const char *source, bool aliased)
{
    static cl_uint zeros[BINS + ITEMS], got[BINS + ITEMS];
    cl_kernel kernel = build_kernel(source, prelude);
    cl_mem bins = make_buffer(sizeof zeros, zeros);
    cl_mem seen = aliased ? bins : make_buffer(sizeof zeros, zeros);
    SET_ARGS(kernel, ARG(bins), ARG(seen));
    launch(kernel, ITEMS, GROUP);
    read_buffer(seen, got, sizeof got);
    for (int id = 0; id < ITEMS; id++)
        if (got[BINS + id] == 0)
            cr_assert_fail("work-item %d missed its own addition in %s", id, source);
}

Test(privatised_atomics, are_not_used_where_the_kernel_could_tell)
{
#define BEGIN "kernel void k(global uint *bins, global uint *seen) { atomic_inc(bins + BIN);"
    expect_additions_seen(BEGIN "seen[BINS + ID] = atomic_add(bins + BIN, 2); }", false);
    expect_additions_seen(BEGIN "seen[BINS + ID] = *(volatile global uint *)(bins + BIN); }",
                          false);
    expect_additions_seen(BEGIN "seen[BINS + ID] = atomic_or(seen + BIN, 0); }", true);
}

static unsigned sum_of(const cl_uint *counts)
{
    unsigned sum = 0;
    for (int i = 0; i < BINS; i++)
        sum += counts[i];
    return sum;
}

Test(privatised_atomics, are_flushed_when_a_kernel_is_cancelled)
{
    ONLY_ON_CPU("the host cannot watch its copy of a buffer");
    static cl_uint counts[BINS];
    static _Atomic cl_uint stuck;
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(global uint *counts, global volatile uint *stuck) {
            if (get_group_id(0) != 20) return;
            atomic_inc(counts + BIN);
            barrier(CLK_GLOBAL_MEM_FENCE);
            for (*stuck = 1;;) {}
        }
    ), prelude);
    cl_mem bins =
        KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof counts, counts));
    cl_mem flag = KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 4, (void *)&stuck));
    SET_ARGS(kernel, ARG(bins), ARG(flag));
    cl_event running;
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, 0,
                                 NULL, &running));
    KEEP(running);
    CL_OK(clFlush(cl.queue));
    while (!stuck)
        sched_yield();
    cr_expect_lt(sum_of(counts), GROUP, "the additions went straight to the buffer");
    CL_OK(clCancelEvent(running));

    static cl_uint flushed[BINS];
    read_buffer(bins, flushed, sizeof flushed);
    cr_assert_eq(sum_of(flushed), GROUP);
}
