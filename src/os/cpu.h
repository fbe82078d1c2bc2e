/* Hints to the processor. */
#pragma once

#include "util/common.h"

/* One turn of a spinning loop. */
static inline void bt_relax(void)
{
    __builtin_ia32_pause();
}

/* Starts fetching memory that is about to be written, and that another core may have. Misses then
 * overlap, where atomic operations would take them one by one. The memory need not exist. */
static inline void bt_prefetch(const void *start, size_t size)
{
    uintptr_t line = (uintptr_t)start / BT_CACHE_LINE * BT_CACHE_LINE;
    for (; line < (uintptr_t)start + size; line += BT_CACHE_LINE)
        __asm__ volatile("prefetchw (%0)" : : "r"(line));
}
