/* Copies on the heap. */
#pragma once

#include <stdlib.h>
#include <string.h>

/* Returns NULL only if memory ran out, even for a size of 0. */
static inline void *bt_duplicate(const void *bytes, size_t size)
{
    void *copy = malloc(size ? size : 1);
    if (copy && size)
        memcpy(copy, bytes, size);
    return copy;
}
