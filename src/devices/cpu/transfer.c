#include "devices/cpu/transfer.h"

#include <emmintrin.h>
#include <string.h>

enum {
    GRAIN = 128 << 10, /* some microseconds' worth: less is not worth another worker's while */
    PIECE = 512 << 10, /* the most that is moved between looks at the stop flag */
    UNCACHED_COPY = 24 << 20, /* with its source, more than a last-level cache keeps */
    UNCACHED_ROW = 16 * BT_CACHE_LINE,
};

/* A walk over a chunk of a region, in pieces that each lie within a row. */
struct walk {
    const struct bt_region *region;
    struct bt_chunk *chunk;
    size_t at[3], length; /* the current piece */
    uint64_t done;        /* bytes before it */
};

static struct walk start_walk(const struct bt_region *region, struct bt_chunk *chunk)
{
    struct walk walk = {region, chunk, .at = {chunk->first}};
    if (chunk->first >= region->size[0]) {
        uint64_t row = chunk->first / region->size[0];
        walk.at[0] = chunk->first % region->size[0];
        walk.at[1] = row % region->size[1];
        walk.at[2] = row / region->size[1];
    }
    return walk;
}

static inline bool next_piece(struct walk *walk)
{
    walk->done += walk->length;
    if (walk->done == walk->chunk->count ||
        atomic_load_explicit(walk->chunk->stop, memory_order_relaxed)) {
        walk->chunk->count = walk->done;
        return false;
    }

    walk->at[0] += walk->length;
    for (int axis = 0; axis < 2 && walk->at[axis] == walk->region->size[axis]; axis++) {
        walk->at[axis] = 0;
        walk->at[axis + 1]++;
    }
    walk->length = BT_MIN(walk->region->size[0] - walk->at[0], walk->chunk->count - walk->done);
    walk->length = BT_MIN(walk->length, PIECE);
    return true;
}

/* Straight to memory, which spares reading the line before it is replaced. */
static inline void stream_line(char *to, const char *from)
{
    __m128i parts[BT_CACHE_LINE / sizeof(__m128i)];
#pragma GCC unroll 4
    for (size_t i = 0; i < BT_COUNT(parts); i++)
        parts[i] = _mm_loadu_si128((const __m128i *)from + i);
#pragma GCC unroll 4
    for (size_t i = 0; i < BT_COUNT(parts); i++)
        _mm_stream_si128((__m128i *)to + i, parts[i]);
}

/* A load waits for a recent store to the same place in any page, and such a store takes long. So
 * the copy goes in the direction in which the loads are ahead. */
static void copy_past_cache(char *to, const char *from, size_t size)
{
    size_t head = -(uintptr_t)to % BT_CACHE_LINE, lines = (size - head) / BT_CACHE_LINE;
    size_t end = head + lines * BT_CACHE_LINE;
    bool goes_down = ((uintptr_t)to - (uintptr_t)from - 1) % BT_PAGE < BT_PAGE / 4;
    memmove(to, from, head);
    for (size_t i = 0; i < lines; i++) {
        size_t at = head + (goes_down ? lines - 1 - i : i) * BT_CACHE_LINE;
        stream_line(to + at, from + at);
    }
    memmove(to + end, from + end, size - end);
}

static cl_int copy(void *payload, struct bt_chunk *chunk)
{
    const struct bt_copy *job = payload;
    bool outgrows_cache = bt_region_bytes(&job->region) >= UNCACHED_COPY;

    for (struct walk walk = start_walk(&job->region, chunk); next_piece(&walk);) {
        char *to = bt_address_in(&job->to, walk.at);
        const char *from = bt_address_in(&job->from, walk.at);
        if (to == from) /* a buffer is read into the very memory that it was lent */
            continue;
        if (outgrows_cache && walk.length >= UNCACHED_ROW)
            copy_past_cache(to, from, walk.length);
        else
            memmove(to, from, walk.length);
    }
    if (outgrows_cache)
        _mm_sfence(); /* nothing else orders those stores before the command's end */
    return CL_SUCCESS;
}

static void repeat_block(char *restrict to, const char *restrict block, size_t size)
{
    for (; size >= BT_MAX_PATTERN_SIZE; size -= BT_MAX_PATTERN_SIZE, to += BT_MAX_PATTERN_SIZE)
        memcpy(to, block, BT_MAX_PATTERN_SIZE);
    memcpy(to, block, size);
}

/* Every piece starts a whole number of patterns into its row, because GRAIN and PIECE do. */
static cl_int fill(void *payload, struct bt_chunk *chunk)
{
    const struct bt_fill *job = payload;
    bool all_bytes_equal = memcmp(job->pattern, job->pattern + 1, sizeof job->pattern - 1) == 0;

    for (struct walk walk = start_walk(&job->region, chunk); next_piece(&walk);) {
        char *to = bt_address_in(&job->to, walk.at);
        if (all_bytes_equal)
            memset(to, job->pattern[0], walk.length);
        else
            repeat_block(to, job->pattern, walk.length);
    }
    return CL_SUCCESS;
}

const struct bt_pool_work bt_cpu_copy = {
    .run = copy, .grain = GRAIN, .may_run_inline = true, .base.flags = BT_WORK_COUNTS_UNITS};
const struct bt_pool_work bt_cpu_fill = {
    .run = fill, .grain = GRAIN, .may_run_inline = true, .base.flags = BT_WORK_COUNTS_UNITS};

static cl_int call(void *payload, BT_UNUSED struct bt_chunk *chunk)
{
    struct bt_call *job = payload;
    job->function(job->has_arguments ? job->arguments : NULL);
    return CL_SUCCESS;
}

const struct bt_pool_work bt_cpu_call = {.run = call, .runs_host_code = true};
const struct bt_pool_work bt_cpu_release = {
    .base.flags = BT_WORK_RELEASES_MEMORY, .run = call, .runs_host_code = true};
