#include "util/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *bt_buffer_extend(struct bt_buffer *buffer, size_t size)
{
    if (size >= SIZE_MAX / 2 - buffer->size)
        buffer->failed = true;
    if (buffer->failed)
        return NULL;

    size_t needed = buffer->size + size + 1;
    if (needed > buffer->capacity) {
        size_t capacity = BT_MAX(needed, 2 * buffer->capacity);
        char *data = realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void bt_buffer_append(struct bt_buffer *buffer, const void *data, size_t size)
{
    void *room = bt_buffer_extend(buffer, size);
    if (room && size)
        memcpy(room, data, size);
}

void bt_buffer_printf(struct bt_buffer *buffer, const char *format, ...)
{
    va_list arguments, measured;
    va_start(arguments, format);
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    char *room = bt_buffer_extend(buffer, length < 0 ? SIZE_MAX : (size_t)length);
    if (room)
        vsnprintf(room, (size_t)length + 1, format, arguments);
    va_end(arguments);
}

void bt_buffer_free(struct bt_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct bt_buffer){0};
}
