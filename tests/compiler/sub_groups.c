/* Sub-groups are 16 consecutive work-items, whatever the path and the shape of the group. */
#include "compiler/paths.h"

CL_SUITE(sub_groups);

enum { WIDTH = 16 };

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
    int first = first_of_sub_group(id, size), bits = 0;
    for (int i = 0; i < size_of_sub_group(id, size); i++)
        bits |= (INPUT(first + i) % 2 == INPUT(id) % 2) << i;
    return INPUT(id) % 2 ? bits : -bits;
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
