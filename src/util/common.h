/* Small macros and arithmetic that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BT_COUNT(array) (sizeof(array) / sizeof *(array))
#define BT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define BT_CONTAINER_OF(pointer, type, member)                                                     \
    ((type *)((char *)(pointer) - offsetof(type, member)))
#define BT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define BT_UNUSED __attribute__((unused))

enum { BT_CACHE_LINE = 64, BT_PAGE = 4096 };

static inline uint64_t bt_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t bt_round_up(uint64_t value, uint64_t multiple)
{
    return bt_divide_up(value, multiple) * multiple;
}

static inline bool bt_is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* a * b + c, or SIZE_MAX if that overflows: a size that fails every later check of bounds. */
static inline size_t bt_saturating_mad(size_t a, size_t b, size_t c)
{
    size_t result;
    bool overflow =
        __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result);
    return overflow ? SIZE_MAX : result;
}
