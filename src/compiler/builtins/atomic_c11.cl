/* The atomics of OpenCL C 2.0. Their scope is always the widest that their memory has. */
#include "atomic.h"

/* A function's plain form, and its explicit forms with and without a scope. */
#define SPREAD(...) __VA_ARGS__
#define FORMS(result, name, orders, body, ...)                                                     \
    BUILTIN result name(__VA_ARGS__)                                                               \
    {                                                                                              \
        __attribute__((unused)) const memory_order order = memory_order_seq_cst;                   \
        SPREAD body;                                                                               \
    }                                                                                              \
    BUILTIN result name##_explicit(__VA_ARGS__, SPREAD orders)                                     \
    {                                                                                              \
        SPREAD body;                                                                               \
    }                                                                                              \
    BUILTIN result name##_explicit(__VA_ARGS__, SPREAD orders, memory_scope scope)                 \
    {                                                                                              \
        SPREAD body;                                                                               \
    }
#define ONE_ORDER (memory_order order)
#define TWO_ORDERS (memory_order order, memory_order on_failure)

#define STORE(p, value)                                                                            \
    order == memory_order_seq_cst || (order == memory_order_relaxed && __bt_is_gpu())              \
        ? ORDERED(order, __atomic_store_n, p, value)                                               \
        : __atomic_store_n(p, value, __ATOMIC_RELEASE)

/* `bits` is an integer type of the size of `type`. */
#define ACCESS(space, type, bits)                                                                  \
    BUILTIN void atomic_init(volatile space atomic_##type *p, type value)                          \
    {                                                                                              \
        *(space type *)p = value;                                                                  \
    }                                                                                              \
    FORMS(type, atomic_load, ONE_ORDER,                                                            \
          (return as_##type((bits)ORDERED(order, __atomic_load_n, (space bits *)p))),              \
          volatile space atomic_##type *p)                                                         \
    FORMS(void, atomic_store, ONE_ORDER, (STORE((space bits *)p, as_##bits(value))),               \
          volatile space atomic_##type *p, type value)                                             \
    FORMS(type, atomic_exchange, ONE_ORDER,                                                        \
          (return as_##type(                                                                       \
              (bits)ORDERED(order, __atomic_exchange_n, (space bits *)p, as_##bits(value)))),      \
          volatile space atomic_##type *p, type value)

#define COMPARE_EXCHANGE(space, type, bits, expected_space)                                        \
    INLINE bool compare_exchange(volatile space atomic_##type *p, expected_space type *expected,   \
                                 type value, memory_order order)                                   \
    {                                                                                              \
        bits wanted = as_##bits(*expected);                                                        \
        bits found = ORDERED(order, COMPARE_AND_SWAP, (space bits *)p, wanted, as_##bits(value));  \
        if (found != wanted)                                                                       \
            *expected = as_##type(found);                                                          \
        return found == wanted;                                                                    \
    }                                                                                              \
    COMPARE_EXCHANGE_FORMS(atomic_compare_exchange_strong, space, type, expected_space)            \
    COMPARE_EXCHANGE_FORMS(atomic_compare_exchange_weak, space, type, expected_space)
#define COMPARE_EXCHANGE_FORMS(name, space, type, expected_space)                                  \
    FORMS(bool, name, TWO_ORDERS, (return compare_exchange(p, expected, value, order)),            \
          volatile space atomic_##type *p, expected_space type *expected, type value)

#define FETCH(operation, space, type, operand_type)                                                \
    FORMS(type, atomic_fetch_##operation, ONE_ORDER,                                               \
          (return AS_ORDERED(order, __atomic_fetch_##operation, (space type *)p, operand)),        \
          volatile space atomic_##type *p, operand_type operand)

#define ARITHMETIC(space, type)                                                                    \
    FETCH(add, space, type, type)                                                                  \
    FETCH(sub, space, type, type)                                                                  \
    FETCH(or, space, type, type)                                                                   \
    FETCH(xor, space, type, type)                                                                  \
    FETCH(and, space, type, type)                                                                  \
    FETCH(min, space, type, type)                                                                  \
    FETCH(max, space, type, type)

/* ---- cl_ext_float_atomics ---- */

/* A NaN keeps its sign and payload, as IEEE 754 recommends, and a new one is the CPU's. */
INLINE ushort bits_of_sum(half a, half b)
{
    const ushort quiet = 0x200, invalid = 0xfe00;
    ushort nan = (isnan(a) ? as_ushort(a) : isnan(b) ? as_ushort(b) : invalid) | quiet;
    return isnan(a + b) ? nan : as_ushort(a + b);
}

/* A GPU has no instruction for one half, and the driver's own loop has only one NaN. */
#define ADD_IN_LOOP(space)                                                                         \
    INLINE half add_in_loop(space ushort *p, half operand, memory_order order)                     \
    {                                                                                              \
        ushort expected, found = __atomic_load_n(p, __ATOMIC_RELAXED);                             \
        do {                                                                                       \
            expected = found;                                                                      \
            found = ORDERED(order, COMPARE_AND_SWAP, p, expected,                                  \
                            bits_of_sum(as_half(expected), operand));                              \
        } while (found != expected);                                                               \
        return as_half(found);                                                                     \
    }
ADD_IN_LOOP(global)
ADD_IN_LOOP(local)
ADD_IN_LOOP(generic)

/* In global memory a GPU's instruction flushes denormal floats, which can only show where the
 * operand is tiny too. A subtraction is a loop there, and exact. A zero changes nothing but -0. */
#define ADD_TO_float(space, p, operand)                                                            \
    !__bt_is_gpu() || IS_LOCAL_##space || !UNLIKELY(fabs(operand) < 0x1p-101f)                     \
        ? AS_ORDERED(order, __atomic_fetch_add, (space float *)p, operand)                         \
    : operand != 0 ? AS_ORDERED(order, __atomic_fetch_sub, (space float *)p, -operand)             \
                   : as_float(ORDERED(order, COMPARE_AND_SWAP, (space int *)p, as_int(-0.0f),      \
                                      as_int(operand)))
#define ADD_TO_half(space, p, operand)                                                             \
    __bt_is_gpu() ? add_in_loop((space ushort *)p, operand, order)                                 \
                  : AS_ORDERED(order, __atomic_fetch_add, (space half *)p, operand)
#define ADD_TO_double(space, p, operand)                                                           \
    AS_ORDERED(order, __atomic_fetch_add, (space double *)p, operand)
#define IS_LOCAL_global false
#define IS_LOCAL_generic false
#define IS_LOCAL_local true

/* These too are loops on a GPU, so it first looks whether there is anything to change. */
#define BOUND(operation, stays, space, type)                                                       \
    INLINE type fetch_##operation(volatile space atomic_##type *p, type operand,                   \
                                  memory_order order)                                              \
    {                                                                                              \
        if (__bt_is_gpu() && order == memory_order_relaxed) {                                      \
            type found = atomic_load_explicit(p, memory_order_relaxed);                            \
            if (found stays operand)                                                               \
                return found;                                                                      \
        }                                                                                          \
        return AS_ORDERED(order, __atomic_fetch_##operation, (space type *)p, operand);            \
    }                                                                                              \
    REAL_FORMS(operation, fetch_##operation(p, operand, order), space, type)

#define REAL_FORMS(operation, result, space, type)                                                 \
    FORMS(type, atomic_fetch_##operation, ONE_ORDER, (return result),                              \
          volatile space atomic_##type *p, type operand)

#define REAL_ARITHMETIC(space, type)                                                               \
    INLINE type fetch_add(volatile space atomic_##type *p, type operand, memory_order order)       \
    {                                                                                              \
        return ADD_TO_##type(space, p, operand);                                                   \
    }                                                                                              \
    REAL_FORMS(add, fetch_add(p, operand, order), space, type)                                     \
    REAL_FORMS(sub, fetch_add(p, -operand, order), space, type)                                    \
    BOUND(min, <=, space, type)                                                                    \
    BOUND(max, >=, space, type)

/* Clang's table of built-ins declares the stored value atomic, by mistake. */
#define STORE_ATOMIC_HALF(space)                                                                   \
    FORMS(void, atomic_store, ONE_ORDER, (STORE((space short *)p, *(private short *)&value)),      \
          volatile space atomic_half *p, atomic_half value)

/* ---- Types ---- */

#define FOR_EACH_ATOMIC_TYPE(F, space, ...)                                                        \
    F(space, int, int, ##__VA_ARGS__)                                                              \
    F(space, uint, uint, ##__VA_ARGS__)                                                            \
    F(space, long, long, ##__VA_ARGS__)                                                            \
    F(space, ulong, ulong, ##__VA_ARGS__)                                                          \
    F(space, float, int, ##__VA_ARGS__)                                                            \
    F(space, double, long, ##__VA_ARGS__)

/* ulong with long is atomic_uintptr_t with ptrdiff_t. */
#define ATOMICS(space)                                                                             \
    FOR_EACH_ATOMIC_TYPE(ACCESS, space)                                                            \
    ACCESS(space, half, short)                                                                     \
    STORE_ATOMIC_HALF(space)                                                                       \
    REAL_ARITHMETIC(space, half)                                                                   \
    REAL_ARITHMETIC(space, float)                                                                  \
    REAL_ARITHMETIC(space, double)                                                                 \
    ARITHMETIC(space, int)                                                                         \
    ARITHMETIC(space, uint)                                                                        \
    ARITHMETIC(space, long)                                                                        \
    ARITHMETIC(space, ulong)                                                                       \
    FETCH(add, space, ulong, long)                                                                 \
    FETCH(sub, space, ulong, long)                                                                 \
    FORMS(bool, atomic_flag_test_and_set, ONE_ORDER, (return atomic_exchange(p, 1)),               \
          volatile space atomic_flag *p)                                                           \
    FORMS(void, atomic_flag_clear, ONE_ORDER, (STORE((space int *)p, 0)),                          \
          volatile space atomic_flag *p)

ATOMICS(global)
ATOMICS(local)
ATOMICS(generic)

FOR_EACH_ATOMIC_TYPE(COMPARE_EXCHANGE, generic, generic)
FOR_EACH_ATOMIC_TYPE(COMPARE_EXCHANGE, global, global)
FOR_EACH_ATOMIC_TYPE(COMPARE_EXCHANGE, global, local)
FOR_EACH_ATOMIC_TYPE(COMPARE_EXCHANGE, global, private)
FOR_EACH_ATOMIC_TYPE(COMPARE_EXCHANGE, local, global)
FOR_EACH_ATOMIC_TYPE(COMPARE_EXCHANGE, local, local)
FOR_EACH_ATOMIC_TYPE(COMPARE_EXCHANGE, local, private)
