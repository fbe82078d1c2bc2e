/* Sub-groups are consecutive work-items, whatever the path and the shape of the group. */
#include "compiler/paths.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

CL_SUITE(sub_groups);

#define WIDTH usual_sub_group_size()

static int first_of_sub_group(int id, int size)
{
    return id - id % size % WIDTH;
}

static int size_of_sub_group(int id, int size)
{
    return BT_MIN(WIDTH, size - id % size / WIDTH * WIDTH);
}

static int scanned(int id, int size)
{
    int first = first_of_sub_group(id, size), count = size_of_sub_group(id, size), sum = 0;
    for (int i = first; i < first + count; i++)
        sum += INPUT(i) * (i <= id ? 2 : 1);
    return sum + INPUT(first + (id - first + 1) % count);
}

Test(sub_groups, scan_reduce_and_shuffle_stop_at_the_end_of_a_short_one)
{
    check_paths("", SOURCE(
                    uint next = (get_sub_group_local_id() + 1) % get_sub_group_size();
                    out[id] = sub_group_scan_inclusive_add(in[id]) +
                              sub_group_reduce_add((long)in[id]) + sub_group_shuffle(in[id], next);
                ),
                                                                                SIZES(5, 37, 64),
                                                                                scanned);
}

static int ballot_of_like_lanes(int id, int size)
{
    int first = first_of_sub_group(id, size);
    unsigned bits = 0;
    for (int i = 0; i < size_of_sub_group(id, size); i++)
        bits |= (unsigned)(INPUT(first + i) % 2 == INPUT(id) % 2) << i;
    return (int)(INPUT(id) % 2 ? bits : -bits);
}

Test(sub_groups, a_ballot_counts_only_the_lanes_in_its_branch)
{
    check_paths("", SOURCE(
                    if (in[id] % 2)
                        out[id] = sub_group_ballot(1).x;
                    else
                        out[id] = -sub_group_ballot(1).x;
                ), SIZES(41), ballot_of_like_lanes);
}

static int passed_backwards(int id, int size)
{
    return (size + WIDTH - 1) / WIDTH - id % size / WIDTH;
}

Test(sub_groups, one_may_wait_for_a_later_one)
{
    check_paths("",
                SOURCE(
                    local atomic_int turn;
                    atomic_store(&turn, get_num_sub_groups() - 1);
                    barrier(CLK_LOCAL_MEM_FENCE);
                    int place = 0;
                    if (get_sub_group_local_id() == 0) {
                        while (atomic_load(&turn) != get_sub_group_id()) {}
                        place = get_num_sub_groups() - atomic_fetch_sub(&turn, 1);
                    }
                    out[id] = sub_group_broadcast(place, 0);
                ),
                SIZES(70), passed_backwards);
}

Test(sub_groups, span_the_rows_of_a_narrow_group)
{
    enum { X = 5, Y = 7 };
    int got[Y][X];
    cl_mem out = make_buffer(sizeof got, NULL);
    cl_kernel kernel =
        build_kernel(SOURCE(
            kernel void k(global int *out) {
                out[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
                    100 * get_sub_group_id() + get_sub_group_local_id();
            }
        ),
                     "-cl-std=CL3.0");
    SET_ARGS(kernel, ARG(out));
    launch_range(kernel, 2, (size_t[]){X, Y}, (size_t[]){X, Y});
    read_buffer(out, got, sizeof got);
    for (int i = 0; i < X * Y; i++)
        cr_assert_eq(got[i / X][i % X], 100 * (i / WIDTH) + i % WIDTH);
}

static int highest_lane(int id, int size)
{
    (void)id;
    return BT_MIN(size, WIDTH) - 1;
}

Test(sub_groups, ballot_bits_count_up_to_the_largest_size_even_in_a_short_one)
{
    check_paths("", "out[id] = sub_group_ballot_find_msb((uint4)(~0u));", SIZES(5, 26),
                highest_lane);
}

/* ---- A required size ---- */

static size_t ask(cl_kernel kernel, cl_kernel_sub_group_info name, size_t given)
{
    return CL_INFO(size_t, clGetKernelSubGroupInfo, kernel, cl.device, name, sizeof given, &given);
}

static cl_kernel build_for_size(size_t required)
{
    static const char source[] = SOURCE(
        ATTRIBUTE kernel void k(global uint8 *out) {
            uint id = get_local_id(0);
            uint4 ballot = sub_group_ballot(id % 3 == 0);
            out[id] = (uint8)(get_max_sub_group_size(), get_num_sub_groups(),
                              sub_group_reduce_add(id), sub_group_scan_exclusive_add(1u),
                              sub_group_ballot_bit_count(ballot),
                              sub_group_ballot_inclusive_scan(ballot),
                              sub_group_ballot_find_msb(sub_group_ballot(1)),
                              sub_group_shuffle(id, get_sub_group_size() - 1));
        }
    );
    char options[128] = "-DATTRIBUTE=";
    if (required)
        snprintf(options, sizeof options,
                 "-DATTRIBUTE=__attribute__((intel_reqd_sub_group_size(%zu)))", required);
    return build_kernel(source, options);
}

static void check_size(cl_kernel kernel, size_t width, size_t largest, size_t items)
{
    static cl_uint got[256][8];
    size_t count = bt_divide_up(items, width);
    cr_expect_eq(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, items), largest);
    cr_expect_eq(ask(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, items), count);
    cl_mem out = make_buffer(sizeof got, NULL);
    SET_ARGS(kernel, ARG(out));
    launch(kernel, items, items);
    read_buffer(out, got, sizeof got);
    for (cl_uint id = 0; id < items; id++) {
        cl_uint first = id - id % width, last = BT_MIN(first + width, items) - 1;
        cl_uint expected[8] = {largest, count, 0, id - first, 0, 0, last - first, last};
        for (cl_uint i = first; i <= last; i++) {
            expected[2] += i;
            expected[4] += i % 3 == 0;
            expected[5] += i % 3 == 0 && i <= id;
        }
        cr_assert_arr_eq(got[id], expected, sizeof expected, "%u of %zu, by %zu", id, items, width);
    }
}

Test(sub_groups, have_each_size_that_the_device_lists)
{
    size_t sizes[8], bytes;
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, &bytes));
    size_t count = is_on_gpu() ? 4 : 5;
    cr_assert_eq(bytes, count * sizeof *sizes);
    for (size_t i = 0; i < count; i++) {
        size_t size = sizes[i];
        cr_assert_eq(size, 4U << i);
        cl_kernel kernel = build_for_size(size);
        cr_expect_eq(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0), size);
        cr_expect_eq(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3), 3 * size);
        check_size(kernel, size, size, 3);
        check_size(kernel, size, size, 171);
        check_size(kernel, size, size, 256);
    }
}

Test(sub_groups, host_and_kernel_agree_on_the_largest_size_in_a_small_group)
{
    cl_kernel kernel = build_for_size(0);
    cr_expect_eq(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0), 0);
    check_size(kernel, WIDTH, 3, 3);
    check_size(kernel, WIDTH, WIDTH, 50);
}

Test(sub_groups, another_required_size_is_a_build_error)
{
    static const char source[] = "__attribute__((intel_reqd_sub_group_size(N))) kernel void k() {}";
    static const char *const sizes[] = {"-DN=1", "-DN=2", "-DN=24", "-DN=128"};
    for (size_t i = 0; i < BT_COUNT(sizes); i++)
        cr_expect_not_null(strstr(failed_build_log(source, sizes[i]), "power of two from 4 to 64"));
}
