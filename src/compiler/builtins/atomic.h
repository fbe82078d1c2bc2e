/* What both families of atomics share. */
#pragma once

#include "common.h"

/* Calls one of Clang's atomic functions with its order. On x86 the strongest costs no more than the
 * weakest, except in a store. On a GPU it costs two fences. */
#define ORDERED(order, function, ...)                                                              \
    ((order) == memory_order_relaxed && __bt_is_gpu() ? function(__VA_ARGS__, __ATOMIC_RELAXED)    \
                                                      : function(__VA_ARGS__, __ATOMIC_SEQ_CST))

/* For arithmetic, which a CPU too can gather up when it is relaxed. */
#define AS_ORDERED(order, function, ...)                                                           \
    ((order) == memory_order_relaxed ? function(__VA_ARGS__, __ATOMIC_RELAXED)                     \
                                     : function(__VA_ARGS__, __ATOMIC_SEQ_CST))

/* Gives the value that it found. */
#define COMPARE_AND_SWAP(p, expected, value, order)                                                \
    ({                                                                                             \
        __typeof__(expected) found_ = expected;                                                    \
        __atomic_compare_exchange_n(p, &found_, value, false, order, order);                       \
        found_;                                                                                    \
    })
