/* For what every launch reads or writes. Beside a neighbour on the heap that another core writes,
 * it would cost each command a miss, or not, as the allocator happened to place it. */
#pragma once

#include "util/common.h"

#include <stdlib.h>
#include <string.h>

/* Zeroed memory that shares a cache line with nothing else, for free(); or NULL. */
static inline void *bt_allocate_cache_lines(size_t size)
{
    size = bt_round_up(size, BT_CACHE_LINE);
    void *memory = aligned_alloc(BT_CACHE_LINE, size);
    return memory ? memset(memory, 0, size) : NULL;
}
