/* Bytes: borrowed as a span, or owned and growing as a buffer. */
#pragma once

#include "util/common.h"

#include <stdarg.h>

struct bt_span {
    const char *data;
    size_t size;
};

/* Starts as {0}. Running out of memory sets `failed` and turns later appends into no-ops, so a
 * caller checks once, at the end. After any append, `data` is followed by a NUL. */
struct bt_buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

/* Returns the `size` new, uninitialised bytes, or NULL. */
void *bt_buffer_extend(struct bt_buffer *buffer, size_t size);
void bt_buffer_append(struct bt_buffer *buffer, const void *data, size_t size);
void bt_buffer_printf(struct bt_buffer *buffer, const char *format, ...) BT_PRINTF(2);
void bt_buffer_free(struct bt_buffer *buffer);

static inline struct bt_span bt_buffer_span(const struct bt_buffer *buffer)
{
    return (struct bt_span){buffer->data, buffer->size};
}
