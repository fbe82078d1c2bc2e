/* Buffers beside unreadable pages, which vectors must not touch. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

CL_SUITE(holes);

/* The buffer ends where an unreadable page begins, and is aligned only to its elements. */
static void run_up_to_a_hole(const char *body, size_t floats_per_item, size_t last_floats,
                             size_t spare_items)
{
    ONLY_ON_CPU("its copy of a buffer lies beside no hole");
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

Test(holes, inactive_lanes_and_gaps_are_not_touched)
{
    run_up_to_a_hole(GUARDED("v[i] += 1;"), 1, 1, 12);
    run_up_to_a_hole(GUARDED("v[35 - i] += 1;"), 1, 1, 12);
    run_up_to_a_hole(GUARDED("v[4 * i] += 1;"), 4, 1, 12);
    run_up_to_a_hole(GUARDED("vstore3(vload3(i, v) + 1, i, v);"), 3, 3, 12);
    run_up_to_a_hole(GUARDED("*(global float4 *)(v + 9 * i) += 1;"), 9, 4, 12);
}

Test(holes, full_vectors_do_not_read_the_gap_after_their_last_record)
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

Test(holes, small_tables_are_read_no_further_than_their_page)
{
    look_up_near_holes();
}

static char *page_between_holes(uint64_t seed)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_eq(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    fill_random(pages + page, page, seed);
    return pages + page;
}

/* The active lanes read the first bytes of a page, or its last, between two unreadable ones. */
static void read_between_holes(const char *type, size_t size, int step)
{
    enum { ITEMS = 128, FIRST = 5, COUNT = 37 };
    size_t page = sysconf(_SC_PAGESIZE), reach = ((COUNT - 1) * abs(step) + 1) * size;
    char *middle = page_between_holes(size), options[96];
    snprintf(options, sizeof options, "-baton-vector -DT=%s -DSTEP=%d -DFIRST=%d -DCOUNT=%d", type,
             step, FIRST, COUNT);
    cl_kernel kernel = build_kernel("kernel void k(global uint *out, global const T *in) {"
                                    "long id = get_global_id(0), i = id - FIRST;"
                                    "out[id] = i >= 0 && i < COUNT ? in[i * STEP] : 1; }",
                                    options);

    const char *lowest[] = {middle, middle + page - reach};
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
    munmap(middle - page, 3 * page);
}

static void read_narrow_elements_between_holes(void)
{
    static const char *const types[] = {"uchar", "ushort", "uint"};
    static const int steps[] = {1, -1, 3};
    for (size_t i = 0; i < BT_COUNT(types); i++)
        for (size_t s = 0; s < BT_COUNT(steps); s++)
            read_between_holes(types[i], 1 << i, steps[s]);
}

Test(holes, inactive_lanes_read_no_page_of_their_own)
{
    read_narrow_elements_between_holes();
}

/* Records of one to three bytes, from all over a buffer at one end of a page. The launch is large
 * enough for specialised code, and the terms of the index overflow 32 bits before they cancel out.
 */
static void gather_between_holes(const char *record, size_t size, size_t gap)
{
    enum { ITEMS = 4096, COUNT = 1001 };
    static cl_uint found[ITEMS];
    size_t page = sysconf(_SC_PAGESIZE), bytes = COUNT * size;
    char *middle = page_between_holes(size), options[128];
    snprintf(options, sizeof options, "-baton-vector -DRECORD=%s -DCOUNT=%d -DSIZE=%zu", record,
             COUNT, size);
    const char *source = "kernel void k(global uint *out, global const uchar *in, long far) {"
                         "uint i = get_global_id(0); long at = i * 5 % COUNT * SIZE + (3L << 32);"
                         "global const uchar *p = in + (at - far); out[i] = RECORD; }";

    char *starts[] = {middle + gap, middle + page - bytes - gap};
    for (size_t s = 0; s < BT_COUNT(starts); s++) {
        cl_kernel kernel = build_kernel(source, options);
        cl_mem in = CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, bytes, starts[s]);
        cl_mem out = make_buffer(sizeof found, NULL);
        cl_long far = 3L << 32;
        SET_ARGS(kernel, ARG(out), ARG(in), ARG(far));
        launch(kernel, ITEMS, 0);
        read_buffer(out, found, sizeof found);
        CL_OK(clReleaseMemObject(in));
        for (size_t i = 0; i < ITEMS; i++) {
            cl_uint expected = 0;
            memcpy(&expected, starts[s] + i * 5 % COUNT * size, size);
            if (found[i] != expected)
                cr_assert_fail("%s, gap %zu, place %zu, work-item %zu", record, gap, s, i);
        }
    }
    munmap(middle - page, 3 * page);
}

Test(holes, gathers_of_less_than_a_word_stay_within_their_pages)
{
    for (size_t gap = 0; gap < 4; gap++) {
        gather_between_holes("p[0]", 1, gap);
        gather_between_holes("p[0]|p[1]<<8", 2, gap);
        gather_between_holes("p[0]|p[1]<<8|p[2]<<16", 3, gap);
    }
}

OLD_PROCESSOR_SUITE(holes_on_sse42);

Test(holes_on_sse42, reads_stay_within_their_pages)
{
    look_up_near_holes();
    read_narrow_elements_between_holes();
}
