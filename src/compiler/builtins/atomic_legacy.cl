/* The atomic_* functions of OpenCL C 1.1, and the atom_* ones of the extensions.
 *
 * They promise no order. Programs build locks from exchanges all the same, so those are ordered
 * where that is free. */
#include "atomic.h"

#define UPDATE(name, operation, space, type)                                                       \
    BUILTIN type name(volatile space type *p, type operand)                                        \
    {                                                                                              \
        return __atomic_fetch_##operation((space type *)p, operand, __ATOMIC_RELAXED);             \
    }

#define STEP(name, operation, space, type)                                                         \
    BUILTIN type name(volatile space type *p)                                                      \
    {                                                                                              \
        return __atomic_fetch_##operation((space type *)p, 1, __ATOMIC_RELAXED);                   \
    }

#define ATOMICS_IN(space, prefix, type)                                                            \
    UPDATE(prefix##_add, add, space, type)                                                         \
    UPDATE(prefix##_sub, sub, space, type)                                                         \
    UPDATE(prefix##_min, min, space, type)                                                         \
    UPDATE(prefix##_max, max, space, type)                                                         \
    UPDATE(prefix##_and, and, space, type)                                                         \
    UPDATE(prefix##_or, or, space, type)                                                           \
    UPDATE(prefix##_xor, xor, space, type)                                                         \
    STEP(prefix##_inc, add, space, type)                                                           \
    STEP(prefix##_dec, sub, space, type)                                                           \
    BUILTIN type prefix##_xchg(volatile space type *p, type value)                                 \
    {                                                                                              \
        return ORDERED(memory_order_relaxed, __atomic_exchange_n, (space type *)p, value);         \
    }                                                                                              \
    BUILTIN type prefix##_cmpxchg(volatile space type *p, type expected, type value)               \
    {                                                                                              \
        return ORDERED(memory_order_relaxed, COMPARE_AND_SWAP, (space type *)p, expected, value);  \
    }

#define ATOMICS(space)                                                                             \
    ATOMICS_IN(space, atomic, int)                                                                 \
    ATOMICS_IN(space, atomic, uint)                                                                \
    ATOMICS_IN(space, atom, int)                                                                   \
    ATOMICS_IN(space, atom, uint)                                                                  \
    ATOMICS_IN(space, atom, long)                                                                  \
    ATOMICS_IN(space, atom, ulong)                                                                 \
    BUILTIN float atomic_xchg(volatile space float *p, float value)                                \
    {                                                                                              \
        return as_float(atomic_xchg((volatile space int *)p, as_int(value)));                      \
    }

ATOMICS(global)
ATOMICS(local)
