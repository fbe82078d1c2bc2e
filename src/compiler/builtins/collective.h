/* What work-group and sub-group functions share. */
#pragma once

#include "abi/groups.h"
#include "common.h"

/* Each with its lowest and its highest value. Work-group functions take only the first list. */
#define FOR_EACH_WIDE_TYPE(F)                                                                      \
    F(int, INT_MIN, INT_MAX)                                                                       \
    F(uint, 0, UINT_MAX)                                                                           \
    F(long, LONG_MIN, LONG_MAX)                                                                    \
    F(ulong, 0, ULONG_MAX)                                                                         \
    F(half, -INFINITY, INFINITY)                                                                   \
    F(float, -INFINITY, INFINITY)                                                                  \
    F(double, -INFINITY, INFINITY)
#define FOR_EACH_NARROW_TYPE(F)                                                                    \
    F(char, CHAR_MIN, CHAR_MAX)                                                                    \
    F(uchar, 0, UCHAR_MAX)                                                                         \
    F(short, SHRT_MIN, SHRT_MAX)                                                                   \
    F(ushort, 0, USHRT_MAX)

#define SUM(a, b) ((a) + (b))

/* Each with the value that changes nothing. */
#define FOR_EACH_COMBINATION(F, type, lowest, highest)                                             \
    F(type, add, SUM, (type)0)                                                                     \
    F(type, min, min, (type)(highest))                                                             \
    F(type, max, max, (type)(lowest))

static inline uint group_size(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}
