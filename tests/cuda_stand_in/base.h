/* What all parts of the stand-in use. */
#pragma once

#include "util/common.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define RESULTS(F)                                                                                 \
    F(INVALID_VALUE, 1)                                                                            \
    F(OUT_OF_MEMORY, 2)                                                                            \
    F(NOT_INITIALIZED, 3)                                                                          \
    F(NO_DEVICE, 100)                                                                              \
    F(INVALID_DEVICE, 101)                                                                         \
    F(INVALID_CONTEXT, 201)                                                                        \
    F(UNSUPPORTED_LIMIT, 215)                                                                      \
    F(INVALID_PTX, 218)                                                                            \
    F(INVALID_HANDLE, 400)                                                                         \
    F(NOT_FOUND, 500)                                                                              \
    F(NOT_READY, 600)                                                                              \
    F(ILLEGAL_ADDRESS, 700)                                                                        \
    F(HOST_MEMORY_ALREADY_REGISTERED, 712)                                                         \
    F(HOST_MEMORY_NOT_REGISTERED, 713)                                                             \
    F(ILLEGAL_INSTRUCTION, 715)                                                                    \
    F(MISALIGNED_ADDRESS, 716) F(LAUNCH_FAILED, 719) F(NOT_SUPPORTED, 801)

#define RESULT_CONSTANT(name, number) name = (number),
enum { RESULTS(RESULT_CONSTANT) };

enum {
    JUNK = 0xa5,
    MULTIPROCESSORS = 4,
    MAX_BLOCK = 1024,
    DEFAULT_SHARED = 48 << 10,
    MAX_SHARED = 227 << 10,
    MAX_STACK = 512 << 10,
};

/* For the stand-in's own records, whose shortage is no behaviour of the driver's. */
static inline void *must(void *allocation)
{
    if (!allocation)
        abort();
    return allocation;
}

#define NEW(type) ((type *)must(calloc(1, sizeof(type))))

static inline uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static inline void explain(const char *message)
{
    if (getenv("CUDA_STAND_IN_LOG"))
        fprintf(stderr, "stand-in: %s\n", message);
}
