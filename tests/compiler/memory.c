/* Addresses that only look contiguous, and the kinds of memory. */
#include "compiler/paths.h"

CL_SUITE(memory);

static int wrapped_reads(int id, int size)
{
    (void)size;
    return INPUT((unsigned char)(id + 250)) + INPUT(200 + (signed char)(id + 120)) +
           INPUT(BT_MIN(BT_MAX(id - 5, 0), 70)) + INPUT((id + 3) % 37) + INPUT(id ^ 8) +
           INPUT(id / 20) + INPUT(BT_MAX(id - 21, 0)) + INPUT(BT_MAX(49 - id % 64, 0));
}

Test(memory, an_index_that_wraps_or_is_clamped_within_a_vector)
{
    check_paths(
        "", SOURCE(
                    out[id] = in[(uchar)(id + 250)] + in[200 + (char)(id + 120)] +
                              in[clamp(id - 5, 0, 70)] + in[(id + 3) % 37] + in[id ^ (8 + in[0])] +
                              in[id / 20] + in[sub_sat(id + 0u, 21u)] + in[sub_sat(90u - id % 64, 41u)];
                ),
                                                                     SIZES(50, 64), wrapped_reads);
}

static int shifted_by_three(int id, int size)
{
    (void)size;
    return id < 3 ? UNTOUCHED : INPUT(id - 3);
}

Test(memory, an_unsigned_index_that_wraps_in_inactive_lanes)
{
    check_paths("", SOURCE(uint i = id - 3u; if (i < 10000) out[id] = in[i];), SIZES(32), shifted_by_three);
}

static int through_escaped_pointer(int id, int size)
{
    (void)size;
    return id % 2 ? id + 1 + 10 : 2 * id + 10;
}

Test(memory, a_private_variable_whose_address_is_stored_belongs_to_one_lane)
{
    check_paths("",
                SOURCE(
                    int a[2] = {id, id + 1}, b = 2 * id;
                    int *volatile choices[2] = {&b, a + 1};
                    *choices[id % 2] += 10;
                    out[id] = id % 2 ? a[1] : b;
                ), SIZES(23),
                                                                           through_escaped_pointer);
}

static int space_found(int id, int size)
{
    (void)size;
    return 1 << id % 3;
}

Test(memory, a_generic_pointer_knows_its_address_space)
{
    check_paths("", SOURCE(
                    local int shared;
                    int own;
                    int *p = id % 3 == 0 ? (int *)out : id % 3 == 1 ? (int *)&shared : &own;
                    out[id] = !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p);
                ), SIZES(20),
                                                                                 space_found);
}

static int from_program_variables(int id, int size)
{
    (void)size;
    return 10 * (id % 3 + 1) + 20;
}

Test(memory, program_variables_start_with_each_others_addresses)
{
    check_paths(SOURCE(
        global int tens[3] = {10, 20, 30};
        global struct {
            int unused;
            global int *start;
        } holder = {1, tens};
        global int *constant middle = tens + 1;
    ),
                "out[id] = holder.start[id % 3] + *middle;", SIZES(9), from_program_variables);
}

static int own_ticket(int id, int size)
{
    int lid = id % size, rivals = 0;
    for (int other = 0; other < size; other++)
        rivals += other % 3 == lid % 3 && other != 20;
    return lid == 20 ? UNTOUCHED : rivals;
}

/* One work-item keeps out, so that one vector of a group is not full. */
Test(memory, local_atomics_hand_each_lane_a_ticket_of_its_own)
{
    check_paths("", SOURCE(
        local int next[3], holder[3][64];
        if (lid < 3) next[lid] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        int ticket = lid == 20 ? 63 : atomic_inc(next + lid % 3);
        holder[lid % 3][ticket] = id;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid != 20) out[id] = holder[lid % 3][ticket] == id ? next[lid % 3] : -1;
    ),
                                                                                  SIZES(16, 45, 64),
                                                                                  own_ticket);
}

/* The first launch shows the runtime that columns suit this kernel, and later ones get them. */
Test(memory, a_kernel_that_indexes_rows_by_x_covers_its_range_in_every_shape)
{
    enum { ROWS = 203, COLUMNS = 301, LAUNCHES = 300 };
    static int got[ROWS * COLUMNS];
    cl_mem sums = make_buffer(sizeof got, NULL);
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(global int *sums) {
            int i = get_global_id(0) * get_global_size(1) + get_global_id(1);
            sums[i] += i;
        }
    ), "");
    SET_ARGS(kernel, ARG(sums));
    for (int i = 0; i < LAUNCHES; i++)
        launch_range(kernel, 2, (size_t[]){ROWS, COLUMNS}, i % 2 ? (size_t[]){7, 7} : NULL);
    read_buffer(sums, got, sizeof got);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        if (got[i] != LAUNCHES * i)
            cr_assert_fail("element %d is %d", i, got[i]);
}
