/* What every file of the built-in library uses. */
#pragma once

#include "primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static __attribute__((overloadable))
#define INLINE static __attribute__((overloadable, always_inline))

/* For a large scalar function: the vectoriser makes one copy of it, and calls that. */
#define OUT_OF_LINE __attribute__((overloadable, noinline, const))

#define UNLIKELY(condition) __builtin_expect(condition, 0)

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define JOIN3(a, b, c) JOIN(JOIN(a, b), c)

#define FOR_EACH_INTEGER(F, ...)                                                                   \
    F(char, __VA_ARGS__)                                                                           \
    F(uchar, __VA_ARGS__)                                                                          \
    F(short, __VA_ARGS__)                                                                          \
    F(ushort, __VA_ARGS__)                                                                         \
    F(int, __VA_ARGS__)                                                                            \
    F(uint, __VA_ARGS__)                                                                           \
    F(long, __VA_ARGS__)                                                                           \
    F(ulong, __VA_ARGS__)
#define FOR_EACH_TYPE(F, ...)                                                                      \
    FOR_EACH_INTEGER(F, __VA_ARGS__)                                                               \
    F(half, __VA_ARGS__)                                                                           \
    F(float, __VA_ARGS__)                                                                          \
    F(double, __VA_ARGS__)

#define FOR_EACH_WRITABLE_SPACE(F, ...)                                                            \
    F(global, __VA_ARGS__)                                                                         \
    F(local, __VA_ARGS__)                                                                          \
    F(private, __VA_ARGS__)                                                                        \
    F(generic, __VA_ARGS__)
#define FOR_EACH_SPACE(F, ...)                                                                     \
    FOR_EACH_WRITABLE_SPACE(F, __VA_ARGS__)                                                        \
    F(constant, __VA_ARGS__)

/* Of integer types. */
#define BITS(type) (8 * (uint)sizeof(type))
#define IS_SIGNED(type) ((type) - 1 < (type)1)
#define HIGHEST(type) (ULONG_MAX >> (64 - BITS(type) + IS_SIGNED(type)))
#define LOWEST(type) (IS_SIGNED(type) ? ~(long)HIGHEST(type) : 0l)
