/* cl_khr_integer_dot_product. No sum of four products of bytes overflows 32 bits. */
#include "common.h"

INLINE int4 unpack_u(uint packed)
{
    return as_int4((uint4)packed << (uint4)(24, 16, 8, 0) >> 24);
}

INLINE int4 unpack_s(uint packed)
{
    return as_int4((uint4)packed << (uint4)(24, 16, 8, 0)) >> 24;
}

INLINE int sum_of_products(int4 a, int4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

#define DOT(result, a_type, b_type, a_sign, b_sign)                                                \
    BUILTIN result dot(a_type a, b_type b)                                                         \
    {                                                                                              \
        return sum_of_products(convert_int4(a), convert_int4(b));                                  \
    }                                                                                              \
    BUILTIN result dot_acc_sat(a_type a, b_type b, result sum)                                     \
    {                                                                                              \
        return add_sat(dot(a, b), sum);                                                            \
    }                                                                                              \
    BUILTIN result dot_4x8packed_##a_sign##b_sign##_##result(uint a, uint b)                       \
    {                                                                                              \
        return sum_of_products(unpack_##a_sign(a), unpack_##b_sign(b));                            \
    }                                                                                              \
    BUILTIN result dot_acc_sat_4x8packed_##a_sign##b_sign##_##result(uint a, uint b, result sum)   \
    {                                                                                              \
        return add_sat(dot_4x8packed_##a_sign##b_sign##_##result(a, b), sum);                      \
    }

DOT(uint, uchar4, uchar4, u, u)
DOT(int, char4, char4, s, s)
DOT(int, uchar4, char4, u, s)
DOT(int, char4, uchar4, s, u)
