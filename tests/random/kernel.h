/* A random kernel and its launch. It is free of races and of undefined behaviour, and is valid both
 * as OpenCL C and, after prelude.h, as C. So every way of running it must give the same bytes.
 *
 *     kernel void k(BUFFERS..., global uint *unused, local uint *own, int n, uint length)
 */
#pragma once

#include "util/buffer.h"

/* What a kernel dwells on. Each has only a few, so that they meet often and it compiles quickly. */
enum feature {
    ALIASES,
    ARRAYS,
    ATOMICS,
    BARRIERS,
    BRANCHES,
    CALLS,
    EDGES,
    JUMPS,
    LOCKS,
    LOOPS,
    RECURSION,
    SWITCHES,
    VECTORS,
    WRAPPING,
    FEATURE_COUNT
};
extern const char *const feature_names[FEATURE_COUNT];

/* The first arguments, in order. */
enum buffer {
    OUT,    /* rows of MAX_ITEMS words, in each of which a work-item owns some */
    TWIN,   /* more of the same, or another way to reach OUT */
    IN,     /* only read */
    TOTALS, /* counters and locks, which start at zero */
    SOURCE, /* `length` elements that are only read */
    TARGET, /* `length` elements, of which each work-item owns a few or none */
    BINS,   /* `length` counters that are only added to */
    BUFFER_COUNT
};
extern const char *const buffer_names[BUFFER_COUNT];

enum aliasing { SEPARATE, SAME_BUFFER, SUB_BUFFER, TWO_SUB_BUFFERS };

enum { MAX_ITEMS = 512, MAX_GROUP_SIZE = 256, MAX_BUFFER_BYTES = 48 << 10, MAX_HELPERS = 3 };

struct random_kernel {
    uint64_t seed;
    unsigned features; /* a bit for each */
    struct bt_buffer source, options;

    size_t global_size[2], local_size[2], offset[2];
    int n;
    unsigned length;

    struct placement {
        size_t size;
        bool ends_at_guard; /* or else it begins at one */
    } buffers[BUFFER_COUNT];
    enum aliasing aliasing;
    size_t twin_origin; /* in bytes from the start of OUT */
    bool specialises_for_any_buffers;

    const char *complaint; /* part of what checked mode is to say of its fault, if it has one */
};

/* The line of a planted fault, and the word of TOTALS that is set if a work-item gets past it. */
enum { FAULT_LINE = 9000, FAULT_MARK = MAX_BUFFER_BYTES / 4 - 1 };

/* A GPU finds only wrong accesses. */
enum planting { NO_FAULT, WRONG_ACCESS, ANY_FAULT };

void generate_kernel(uint64_t seed, enum planting planting, struct random_kernel *kernel);
void free_kernel(struct random_kernel *kernel);

/* Prints the source, under a comment that describes the launch. */
void print_kernel(const struct random_kernel *kernel);

/* Advances `*state`, which may start at any value. */
uint64_t next_random(uint64_t *state);
