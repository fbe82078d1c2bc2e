/* cl_ext_float_atomics. */
#include "support/support.h"

#include "util/cl_arithmetic.h"

#include <math.h>

CL_SUITE(real_atomics);
OLD_PROCESSOR_SUITE(real_atomics_without_f16c);

enum { GROUP = 50, ITEMS = 40 * GROUP };

/* Every sum on the way is exact, even in halves. */
static const char updates[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" SOURCE(
    kernel void k(global A *totals, global double *out) {
        local A count;
        int id = get_global_id(0);
        atomic_store(&count, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % 4)
            atomic_fetch_add_explicit(totals, (T)1, memory_order_relaxed);
        atomic_fetch_sub(totals + 1 + id % 2, (T)0.5f);
        atomic_fetch_min_explicit(totals + 3, id % 3 ? (T)(7 - id) : (T)NAN, memory_order_relaxed);
        atomic_fetch_max(totals + 4, (T)(id % 1000));
        T ticket = atomic_fetch_add(&count, (T)1);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = ticket + atomic_load(&count);
        if (id == 0)
            atomic_store(totals + 5, atomic_exchange(totals + 6, 3) + 1);
    }
);

static void check_updates(const char *options, void *totals, size_t size)
{
    static double tickets[ITEMS];
    cl_kernel kernel = build_kernel(updates, options);
    cl_mem buffer = make_buffer(size, totals), out = make_buffer(sizeof tickets, NULL);
    SET_ARGS(kernel, ARG(buffer), ARG(out));
    launch(kernel, ITEMS, GROUP);
    read_buffer(buffer, totals, size);
    read_buffer(out, tickets, sizeof tickets);
    for (int first = 0; first < ITEMS; first += GROUP) {
        uint64_t seen = 0;
        for (int i = first; i < first + GROUP; i++)
            seen |= 1ULL << ((int)(tickets[i] - GROUP) & 63);
        cr_assert_eq(seen, (1ULL << GROUP) - 1, "%s, from work-item %d", options, first);
    }
}

#define CHECK_UPDATES(type, name)                                                                  \
    do {                                                                                           \
        type totals[] = {0, 0, 0, NAN, -1, 0, 8, 7};                                               \
        type want[] = {1500, -500, -500, -1992, 999, 9, 3, 7};                                     \
        check_updates("-cl-std=CL3.0 -baton-vector -DT=" name " -DA=atomic_" name, totals,         \
                      sizeof totals);                                                              \
        cr_assert_arr_eq(totals, want, sizeof want, name);                                         \
    } while (0)

Test(real_atomics, lose_no_update)
{
    CHECK_UPDATES(_Float16, "half");
    CHECK_UPDATES(float, "float");
    CHECK_UPDATES(double, "double");
    cl_bitfield listed =
        CL_INFO(cl_bitfield, clGetDeviceInfo, cl.device, CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT);
    cr_assert_eq(listed, 0x70007);
}

Test(real_atomics_without_f16c, lose_no_update)
{
    CHECK_UPDATES(_Float16, "half");
}

/* Each work-item of group i adds terms[i] to sums[i]. */
static void add_to_each(float *sums, const float *terms, size_t count)
{
    const char *source = SOURCE(
        kernel void k(global atomic_float *sums, global const float *terms) {
            atomic_fetch_add_explicit(sums + get_group_id(0), terms[get_group_id(0)], memory_order_relaxed);
        }
    );
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0 -baton-vector");
    cl_mem buffer = make_buffer(count * sizeof *sums, sums),
           in = make_buffer(count * sizeof *terms, terms);
    SET_ARGS(kernel, ARG(buffer), ARG(in));
    launch(kernel, count * GROUP, GROUP);
    read_buffer(buffer, sums, count * sizeof *sums);
}

Test(real_atomics, each_addition_rounds_by_itself_and_keeps_denormals)
{
    float sums[] = {0x1p24f, 0, 0x1p-140f, -0.0f, -0.0f, 0x1p-127f};
    const float terms[] = {1, 0x1p-149f, 0, 0, -0.0f, 0x1p-120f};
    float want[BT_COUNT(sums)];
    for (size_t i = 0; i < BT_COUNT(sums); i++) {
        want[i] = sums[i];
        for (int item = 0; item < GROUP; item++)
            want[i] += terms[i];
    }
    add_to_each(sums, terms, BT_COUNT(sums));
    cr_assert_arr_eq(sums, want, sizeof want);
}

Test(real_atomics, sums_of_halves_keep_their_nans)
{
    const char *source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" SOURCE(
        kernel void k(global atomic_half *sums, global const half *terms) { atomic_fetch_add(sums + get_global_id(0), terms[get_global_id(0)]);
        }
    );
    cl_half sums[] = {0xff12, 0x3c00, 0x7c01, 0x7c00, 0x7c00};
    const cl_half terms[] = {0x3c00, 0x7e34, 0x0000, 0xfc00, 0x3c00};
    const cl_half want[] = {0xff12, 0x7e34, 0x7e01, 0xfe00, 0x7c00};
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0");
    cl_mem buffer = make_buffer(sizeof sums, sums);
    SET_ARGS(kernel, ARG(buffer), ARG(make_buffer(sizeof terms, terms)));
    launch(kernel, BT_COUNT(sums), 0);
    read_buffer(buffer, sums, sizeof sums);
    cr_assert_arr_eq(sums, want, sizeof want);
}
