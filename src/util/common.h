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

enum { BT_CACHE_LINE = 64 };

static inline uint64_t bt_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t bt_round_up(uint64_t value, uint64_t multiple)
{
    return bt_divide_up(value, multiple) * multiple;
}
