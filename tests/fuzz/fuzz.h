/* What the fuzz targets share. */
#pragma once

#include "util/buffer.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds)
{
    if (!holds)
        abort();
}

static inline bool is_same(const struct bt_buffer *bytes, const void *data, size_t size)
{
    return bytes->size == size && memcmp(bytes->data, data, size) == 0;
}
