/* Reads, writes, copies and fills of buffers, against a model that moves a byte at a time. */
#include "support/support.h"

#include <CL/cl_ext_sched.h>
#include <string.h>

CL_SUITE(transfer);

enum { SIZE = 6 << 20 };

/* Two buffers in the host's memory, and what they should hold. */
static char first[SIZE], second[SIZE], expected[SIZE];

static cl_mem lend(char *bytes, size_t size, uint64_t seed)
{
    fill_random(bytes, size, seed);
    return KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, size, bytes));
}

static void expect_bytes(cl_mem buffer, const char *bytes)
{
    void *mapped = CL_MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0,
                           NULL, NULL);
    cr_assert(mapped == bytes && memcmp(bytes, expected, SIZE) == 0);
    CL_OK(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL));
}

Test(transfer, large_ranges_arrive_whole_and_touch_nothing_else)
{
    enum { LENGTH = SIZE - 1001 };
    cl_mem from = lend(first, SIZE, 1), to = lend(second, SIZE, 2);
    cl_mem between = make_buffer(SIZE, NULL);
    memcpy(expected, second, SIZE);
    memcpy(expected + 333, first + 7, LENGTH);

    CL_OK(clEnqueueCopyBuffer(cl.queue, from, between, 7, 100, LENGTH, 0, NULL, NULL));
    CL_OK(clEnqueueReadBuffer(cl.queue, between, CL_FALSE, 100, LENGTH, first, 0, NULL, NULL));
    CL_OK(clEnqueueWriteBuffer(cl.queue, to, CL_FALSE, 333, LENGTH, first, 0, NULL, NULL));
    expect_bytes(to, second);
}

Test(transfer, a_copy_too_large_for_the_caches_keeps_its_ragged_edges)
{
    enum { LENGTH = 25 << 20 };
    _Alignas(4096) static char from[LENGTH], to[LENGTH];
    cl_mem buffer = lend(from, LENGTH, 6);
    /* The copy goes upwards to the first, and downwards to the second. */
    for (size_t start = 3; start <= 13; start += 10) {
        memset(to, 0, LENGTH);
        CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 5, LENGTH - 20, to + start, 0, NULL,
                                  NULL));
        cr_assert(memcmp(to + start, from + 5, LENGTH - 20) == 0);
        cr_assert(memcmp(to, (char[20]){0}, start) == 0 &&
                  memcmp(to + start + LENGTH - 20, (char[20]){0}, 20 - start) == 0);
    }
}

Test(transfer, fills_repeat_a_copy_of_every_size_of_pattern)
{
    cl_mem buffer = lend(first, SIZE, 3);
    memcpy(expected, first, SIZE);
    for (size_t size = 1; size <= 128; size *= 2) {
        char pattern[128];
        size_t offset = 3 * size, length = SIZE / 2 + 5 * size;
        fill_random(pattern, size, size);
        for (size_t i = 0; i < length; i++)
            expected[offset + i] = pattern[i % size];

        CL_OK(clEnqueueFillBuffer(cl.queue, buffer, pattern, size, offset, length, 0, NULL, NULL));
        memset(pattern, 0, size);
        expect_bytes(buffer, first);
    }
}

struct rectangle {
    size_t origin[3], row_pitch, slice_pitch;
};

/* Half of the time, there is no gap. */
static size_t random_gap(uint64_t *seed)
{
    return next_random(seed) % 2 * (next_random(seed) % 4);
}

static struct rectangle random_rectangle(const size_t *region, uint64_t *seed)
{
    struct rectangle r = {.row_pitch = region[0] + random_gap(seed)};
    r.slice_pitch = r.row_pitch * (region[1] + random_gap(seed));
    for (int axis = 0; axis < 3; axis++)
        r.origin[axis] = next_random(seed) % 4;
    return r;
}

static size_t offset_of(const struct rectangle *r, const size_t *region, size_t byte)
{
    size_t x = byte % region[0], y = byte / region[0] % region[1], z = byte / region[0] / region[1];
    return (r->origin[2] + z) * r->slice_pitch + (r->origin[1] + y) * r->row_pitch + r->origin[0] +
           x;
}

Test(transfer, rectangles_of_random_shapes_match_the_model)
{
    cl_mem source = lend(first, SIZE, 4), destination = lend(second, SIZE, 5);
    memcpy(expected, second, SIZE);

    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        size_t region[3] = {1 + next_random(&seed) % 3000, 1 + next_random(&seed) % 90,
                            1 + next_random(&seed) % 5};
        struct rectangle from = random_rectangle(region, &seed),
                         to = random_rectangle(region, &seed);
        for (size_t i = 0; i < region[0] * region[1] * region[2]; i++)
            expected[offset_of(&to, region, i)] = first[offset_of(&from, region, i)];

        if (round % 3 == 0)
            CL_OK(clEnqueueCopyBufferRect(cl.queue, source, destination, from.origin, to.origin,
                                          region, from.row_pitch, from.slice_pitch, to.row_pitch,
                                          to.slice_pitch, 0, NULL, NULL));
        else if (round % 3 == 1)
            CL_OK(clEnqueueReadBufferRect(cl.queue, source, CL_FALSE, from.origin, to.origin,
                                          region, from.row_pitch, from.slice_pitch, to.row_pitch,
                                          to.slice_pitch, second, 0, NULL, NULL));
        else
            CL_OK(clEnqueueWriteBufferRect(cl.queue, destination, CL_FALSE, to.origin, from.origin,
                                           region, to.row_pitch, to.slice_pitch, from.row_pitch,
                                           from.slice_pitch, first, 0, NULL, NULL));
        expect_bytes(destination, second);
    }
}

Test(transfer, a_copy_within_a_buffer_is_refused_just_when_a_byte_is_shared)
{
    cl_mem buffer = make_buffer(1024, NULL);
    for (uint64_t round = 0, seed = 2; round < 2000; round++) {
        size_t region[3] = {1 + next_random(&seed) % 4, 1 + next_random(&seed) % 4,
                            1 + next_random(&seed) % 3};
        struct rectangle from = random_rectangle(region, &seed),
                         to = random_rectangle(region, &seed);
        to.row_pitch = from.row_pitch;
        to.slice_pitch = from.slice_pitch;

        bool read[1024] = {false}, shared = false;
        for (size_t i = 0; i < region[0] * region[1] * region[2]; i++)
            read[offset_of(&from, region, i)] = true;
        for (size_t i = 0; i < region[0] * region[1] * region[2]; i++)
            shared |= read[offset_of(&to, region, i)];
        CL_FAILS(clEnqueueCopyBufferRect(cl.queue, buffer, buffer, from.origin, to.origin, region,
                                         from.row_pitch, from.slice_pitch, to.row_pitch,
                                         to.slice_pitch, 0, NULL, NULL),
                 shared ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    }
    CL_OK(clFinish(cl.queue));
}

Test(transfer, overlap_is_seen_through_sub_buffers)
{
    cl_mem parent = make_buffer(512, NULL);
    cl_mem part = KEEP(CL_MAKE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                               &(cl_buffer_region){128, 256}));
    CL_FAILS(clEnqueueCopyBuffer(cl.queue, parent, part, 0, 0, 129, 0, NULL, NULL),
             CL_MEM_COPY_OVERLAP);
    CL_OK(clEnqueueCopyBuffer(cl.queue, parent, part, 0, 0, 128, 0, NULL, NULL));
}

Test(transfer, sizes_that_wrap_around_are_out_of_bounds)
{
    cl_mem buffer = make_buffer(64, NULL);
    const size_t huge = (size_t)1 << 63, zero[3] = {0}, one[3] = {1, 1, 1};
    CL_FAILS(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, SIZE_MAX, 2, first, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueFillBuffer(cl.queue, buffer, first, 2, 2, SIZE_MAX - 1, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, (size_t[]){0, huge, 0}, zero, one,
                                     2, 0, 0, 0, first, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, (size_t[]){1, 3, 1},
                                     huge, 0, 0, 0, first, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, (size_t[]){1, 1, 3}, 0,
                                     0, 1, huge, first, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, (size_t[]){SIZE_MAX, 0, 0},
                                     one, 0, 0, 0, 0, first, 0, NULL, NULL),
             CL_INVALID_VALUE);
}

Test(transfer, bad_patterns_pitches_and_pointers_are_refused)
{
    cl_mem buffer = make_buffer(1024, NULL);
    const size_t zero[3] = {0}, region[3] = {4, 2, 2};
    CL_FAILS(clEnqueueFillBuffer(cl.queue, buffer, NULL, 4, 0, 4, 0, NULL, NULL), CL_INVALID_VALUE);
    CL_FAILS(clEnqueueFillBuffer(cl.queue, buffer, first, 3, 0, 6, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueFillBuffer(cl.queue, buffer, first, 256, 0, 256, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueFillBuffer(cl.queue, buffer, first, 4, 2, 4, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, 4, NULL, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, zero, 0, 0, 0, 0, first,
                                     0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, region, 3, 0, 0, 0,
                                     first, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, region, 4, 9, 0, 0,
                                     first, 0, NULL, NULL),
             CL_INVALID_VALUE);
}

Test(transfer, of_no_bytes_completes)
{
    cl_event done;
    CL_OK(
        clEnqueueReadBuffer(cl.queue, make_buffer(4, NULL), CL_TRUE, 4, 0, first, 0, NULL, &done));
    cr_assert_eq(status_of(KEEP(done)), CL_COMPLETE);
}

Test(transfer, progress_is_counted_in_bytes)
{
    cl_event done;
    CL_OK(clEnqueueReadBuffer(cl.queue, make_buffer(SIZE, NULL), CL_TRUE, 1, SIZE - 1, first, 0,
                              NULL, &done));
    cl_ulong2 progress = CL_INFO(cl_ulong2, clGetEventInfo, done, CL_EVENT_PROGRESS_EXT);
    KEEP(done);
    cr_assert(progress.s[0] == SIZE - 1 && progress.s[1] == SIZE - 1);
}
