/* Addresses that only look contiguous, and memory that must not be touched. */
#include "compiler/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* The buffer ends where an unreadable page begins, and is aligned only to its elements. */
static void run_up_to_a_hole(const char *body, size_t floats_per_item, size_t last_floats,
                             size_t spare_items)
{
    enum { ITEMS = 36 };
    size_t page = sysconf(_SC_PAGESIZE), count = (ITEMS - 1) * floats_per_item + last_floats;
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_eq(mprotect(pages + page, page, PROT_NONE), 0);
    float *values = (float *)(pages + page) - count;
    cl_mem buffer =
        CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, count * sizeof *values, values);
    cl_kernel kernel = build_kernel(body, "-baton-vector");
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, ITEMS + spare_items, 0);
    CL_OK(clReleaseMemObject(buffer));
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(values[i], i % floats_per_item < last_floats, "element %zu", i);
    munmap(pages, 2 * page);
}

#define GUARDED(statement)                                                                         \
    "kernel void k(global float *v) { int i = get_global_id(0); if (i < 36) " statement " }"

Test(memory, inactive_lanes_and_gaps_are_not_touched)
{
    run_up_to_a_hole(GUARDED("v[i] += 1;"), 1, 1, 12);
    run_up_to_a_hole(GUARDED("v[35 - i] += 1;"), 1, 1, 12);
    run_up_to_a_hole(GUARDED("v[4 * i] += 1;"), 4, 1, 12);
    run_up_to_a_hole(GUARDED("vstore3(vload3(i, v) + 1, i, v);"), 3, 3, 12);
    run_up_to_a_hole(GUARDED("*(global float4 *)(v + 9 * i) += 1;"), 9, 4, 12);
}

Test(memory, full_vectors_do_not_read_the_gap_after_their_last_record)
{
    run_up_to_a_hole(SOURCE(
        __attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global float8 *v) { v[2 * get_global_id(0)] += 1;
        }
    ), 16, 8, 0);
}

/* Tables end at the hole, before it, or lie across two pages. All are shorter than their reach. */
static void look_up_near_a_hole(const char *type, size_t size, size_t reach)
{
    enum { ITEMS = 2048 + 5 };
    static cl_ulong found[ITEMS];
    size_t page = sysconf(_SC_PAGESIZE), length = reach - 3;
    char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fill_random(pages, 2 * page, reach);
    cr_assert_eq(mprotect(pages + 2 * page, page, PROT_NONE), 0);
    char options[64];
    snprintf(options, sizeof options, "-baton-vector -DT=%s -DREACH=%zu", type, reach);
    cl_kernel kernel =
        build_kernel("kernel void k(global ulong *out, global const T *table, uint length) {"
                     "uint i = get_global_id(0), at = (i * i / 7 + i) % REACH;"
                     "out[i] = at < length ? table[at] : 1; }",
                     options);

    const size_t starts[] = {2 * page - length * size, 2 * page - 256, page - 2 * size};
    for (size_t s = 0; s < BT_COUNT(starts); s++) {
        CL_OK(clSetKernelArgSVMPointer(kernel, 0, found));
        CL_OK(clSetKernelArgSVMPointer(kernel, 1, pages + starts[s]));
        CL_OK(clSetKernelArg(kernel, 2, sizeof(cl_uint), &(cl_uint){length}));
        launch(kernel, ITEMS, 0);
        for (size_t i = 0; i < ITEMS; i++) {
            size_t at = (i * i / 7 + i) % reach;
            cl_ulong expected = at >= length;
            if (at < length)
                memcpy(&expected, pages + starts[s] + at * size, size);
            if (found[i] != expected)
                cr_assert_fail("%s[%zu], place %zu, work-item %zu", type, reach, s, i);
        }
    }
    munmap(pages, 3 * page);
}

static void look_up_near_holes(void)
{
    static const char *const types[] = {"uchar", "ushort", "uint", "ulong"};
    for (size_t i = 0; i < BT_COUNT(types); i++)
        for (size_t bytes = 32; bytes <= 256; bytes += bytes < 64 ? 16 : 64)
            look_up_near_a_hole(types[i], 1 << i, bytes >> i);
}

Test(memory, small_tables_are_read_no_further_than_their_page)
{
    look_up_near_holes();
}

/* The active lanes read the first bytes of a page, or its last, between two unreadable ones. */
static void read_between_holes(const char *type, size_t size, int step)
{
    enum { ITEMS = 128, FIRST = 5, COUNT = 37 };
    size_t page = sysconf(_SC_PAGESIZE), reach = ((COUNT - 1) * abs(step) + 1) * size;
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_eq(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    fill_random(pages + page, page, size);
    char options[96];
    snprintf(options, sizeof options, "-baton-vector -DT=%s -DSTEP=%d -DFIRST=%d -DCOUNT=%d", type,
             step, FIRST, COUNT);
    cl_kernel kernel = build_kernel("kernel void k(global uint *out, global const T *in) {"
                                    "long id = get_global_id(0), i = id - FIRST;"
                                    "out[id] = i >= 0 && i < COUNT ? in[i * STEP] : 1; }",
                                    options);

    const char *lowest[] = {pages + page, pages + 2 * page - reach};
    for (size_t place = 0; place < BT_COUNT(lowest); place++) {
        cl_uint found[ITEMS];
        const char *start = lowest[place] + (step < 0 ? reach - size : 0);
        CL_OK(clSetKernelArgSVMPointer(kernel, 0, found));
        CL_OK(clSetKernelArgSVMPointer(kernel, 1, start));
        launch(kernel, ITEMS, 0);
        for (long i = -FIRST; i < ITEMS - FIRST; i++) {
            cl_uint expected = i < 0 || i >= COUNT;
            if (!expected)
                memcpy(&expected, start + i * step * (long)size, size);
            cr_assert_eq(found[FIRST + i], expected, "%s, place %zu, at %ld", options, place, i);
        }
    }
    munmap(pages, 3 * page);
}

static void read_narrow_elements_between_holes(void)
{
    static const char *const types[] = {"uchar", "ushort", "uint"};
    static const int steps[] = {1, -1, 3};
    for (size_t i = 0; i < BT_COUNT(types); i++)
        for (size_t s = 0; s < BT_COUNT(steps); s++)
            read_between_holes(types[i], 1 << i, steps[s]);
}

Test(memory, inactive_lanes_read_no_page_of_their_own)
{
    read_narrow_elements_between_holes();
}

OLD_PROCESSOR_SUITE(memory_on_sse42);

Test(memory_on_sse42, reads_stay_within_their_pages)
{
    look_up_near_holes();
    read_narrow_elements_between_holes();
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
