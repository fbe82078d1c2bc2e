/* What work-group and sub-group functions share. */
#pragma once

#include "abi/groups.h"
#include "common.h"

/* Each with its lowest and its highest value. Work-group functions take no narrow integers. */
#define FOR_EACH_NARROW_INTEGER(F)                                                                 \
    F(char, CHAR_MIN, CHAR_MAX)                                                                    \
    F(uchar, 0, UCHAR_MAX)                                                                         \
    F(short, SHRT_MIN, SHRT_MAX)                                                                   \
    F(ushort, 0, USHRT_MAX)
#define FOR_EACH_WIDE_INTEGER(F)                                                                   \
    F(int, INT_MIN, INT_MAX)                                                                       \
    F(uint, 0, UINT_MAX)                                                                           \
    F(long, LONG_MIN, LONG_MAX)                                                                    \
    F(ulong, 0, ULONG_MAX)
#define FOR_EACH_REAL(F)                                                                           \
    F(half, -INFINITY, INFINITY)                                                                   \
    F(float, -INFINITY, INFINITY)                                                                  \
    F(double, -INFINITY, INFINITY)
#define FOR_EACH_SCALAR(F)                                                                         \
    FOR_EACH_NARROW_INTEGER(F)                                                                     \
    FOR_EACH_WIDE_INTEGER(F)                                                                       \
    FOR_EACH_REAL(F)

#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))
#define WRAPPING_PRODUCT(a, b) ((ulong)(a) * (ulong)(b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))

/* Each with the value that changes nothing. The extensions add the second list and the third. */
#define FOR_EACH_COMBINATION(F, type, lowest, highest)                                             \
    F(type, add, SUM, (type)0)                                                                     \
    F(type, min, min, (type)(highest))                                                             \
    F(type, max, max, (type)(lowest))
#define FOR_EACH_INTEGER_COMBINATION(F, type)                                                      \
    F(type, mul, WRAPPING_PRODUCT, (type)1)                                                        \
    F(type, and, AND, (type)~0l)                                                                   \
    F(type, or, OR, (type)0)                                                                       \
    F(type, xor, XOR, (type)0)
#define FOR_EACH_REAL_COMBINATION(F, type) F(type, mul, PRODUCT, (type)1)

/* The logical forms of a function, from its bitwise ones. */
#define LOGICAL(prefix, name)                                                                      \
    BUILTIN int prefix##_logical_##name(int predicate)                                             \
    {                                                                                              \
        return prefix##_##name((int)(predicate != 0)) & 1;                                         \
    }
#define LOGICAL_FORMS(prefix)                                                                      \
    LOGICAL(prefix, and)                                                                           \
    LOGICAL(prefix, or)                                                                            \
    LOGICAL(prefix, xor)

static inline uint group_size(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}
