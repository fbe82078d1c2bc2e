/* The vocabulary of templates. WIDTH is 1, 2, 3, 4, 8 or 16; N is the same, but empty for 1.
 *
 * A comparison gives 1 for scalars and -1 for vectors. Code that only uses one as the condition of
 * `?:`, or in `!`, `&&`, `||` and ANY, means the same at every width.
 *
 * `mad` rounds once or twice, as suits the processor, so code must be accurate either way. */
#pragma once

#include "common.h"

#define VEC(type) JOIN(type, N)
#define shortn VEC(short)
#define ushortn VEC(ushort)
#define intn VEC(int)
#define uintn VEC(uint)
#define longn VEC(long)
#define ulongn VEC(ulong)
#define halfn VEC(half)
#define floatn VEC(float)
#define doublen VEC(double)

#define BY_WIDTH(scalar, vector) JOIN(BY_WIDTH_, WIDTH)(scalar, vector)
#define BY_WIDTH_1(scalar, vector) scalar
#define BY_WIDTH_2(scalar, vector) vector
#define BY_WIDTH_3(scalar, vector) vector
#define BY_WIDTH_4(scalar, vector) vector
#define BY_WIDTH_8(scalar, vector) vector
#define BY_WIDTH_16(scalar, vector) vector

/* A C cast of each element, and a reinterpretation of the bits. */
#define CAST(type, x) BY_WIDTH(((type)(x)), __builtin_convertvector(x, type))
#define AS(type, x) __builtin_astype(x, type)

/* Between half and float, which holds every half exactly. */
#define WIDEN(x) CAST(floatn, x)
#define NARROW(x) CAST(halfn, x)

#define ANY(condition) BY_WIDTH((condition), any(condition))

/* Unlike fmin and fmax these are one instruction, and pass on a NaN in `x`. */
#define AT_LEAST(x, limit) ((x) < (limit) ? (limit) : (x))
#define AT_MOST(x, limit) ((x) > (limit) ? (limit) : (x))

/* EACH(f, ...) is f(.s0, 0, ...), f(.s1, 1, ...) and so on; for a scalar, f(, 0, ...). */
#define EACH(...) JOIN(EACH_, WIDTH)(__VA_ARGS__)
#define EACH_1(f, ...) f(, 0, __VA_ARGS__)
#define EACH_2(f, ...) f(.s0, 0, __VA_ARGS__), f(.s1, 1, __VA_ARGS__)
#define EACH_3(f, ...) EACH_2(f, __VA_ARGS__), f(.s2, 2, __VA_ARGS__)
#define EACH_4(f, ...) EACH_3(f, __VA_ARGS__), f(.s3, 3, __VA_ARGS__)
#define EACH_8(f, ...)                                                                             \
    EACH_4(f, __VA_ARGS__), f(.s4, 4, __VA_ARGS__), f(.s5, 5, __VA_ARGS__),                        \
        f(.s6, 6, __VA_ARGS__), f(.s7, 7, __VA_ARGS__)
#define EACH_16(f, ...)                                                                            \
    EACH_8(f, __VA_ARGS__), f(.s8, 8, __VA_ARGS__), f(.s9, 9, __VA_ARGS__),                        \
        f(.sa, 10, __VA_ARGS__), f(.sb, 11, __VA_ARGS__), f(.sc, 12, __VA_ARGS__),                 \
        f(.sd, 13, __VA_ARGS__), f(.se, 14, __VA_ARGS__), f(.sf, 15, __VA_ARGS__)

/* A scalar function applied to each element. */
#define CALL1(element, index, f, x) f((x)element)
#define CALL2(element, index, f, x, y) f((x)element, (y)element)
#define MAP1(type, f, x) ((type)(EACH(CALL1, f, x)))
#define MAP2(type, f, x, y) ((type)(EACH(CALL2, f, x, y)))

/* ---- In math/, where PICK(for_float, for_double) tells the two apart ---- */

#define IS_DOUBLE PICK(0, 1)
#define scalar PICK(float, double)
#define real VEC(scalar)
#define ireal VEC(PICK(int, long))
#define ureal VEC(PICK(uint, ulong))

/* A constant of the current type. */
#define K(value) ((real)(scalar)(value))

#define MANTISSA_BITS PICK(23, 52)
#define EXPONENT_BIAS PICK(127, 1023)
#define REAL_MIN K(PICK(FLT_MIN, DBL_MIN))
#define REAL_MAX K(PICK(FLT_MAX, DBL_MAX))
#define SIGN_BIT ((ureal)PICK(0x80000000u, 0x8000000000000000ul))
#define MANTISSA_MASK ((ureal)PICK(0x7fffffu, 0xffffffffffffful))

/* Adding this to a small number rounds it to an integer, and leaves that in the low bits. */
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)

/* Large routines are inlined for float. For double they exist once, for scalars. */
#define LARGE PICK(INLINE, static OUT_OF_LINE)
#define BY_ELEMENT (IS_DOUBLE && WIDTH > 1)

/* c0 + c1 x + c2 x^2 + ..., by Horner's rule. Each polynomial of the library is the minimax one of
 * its degree, for the function and interval named beside it. */
#define FIRST(first, ...) first
#define POLYNOMIAL(x, ...)                                                                         \
    ({                                                                                             \
        typedef __typeof__(x) type_;                                                               \
        const __typeof__(FIRST(__VA_ARGS__)) terms_[] = {__VA_ARGS__};                             \
        const int degree_ = sizeof terms_ / sizeof *terms_ - 1;                                    \
        type_ sum_ = terms_[degree_];                                                              \
        _Pragma("unroll") for (int i_ = degree_ - 1; i_ >= 0; i_--) sum_ =                         \
            mad(sum_, x, (type_)terms_[i_]);                                                       \
        sum_;                                                                                      \
    })
