#include "util/wire.h"

#include <string.h>

void bt_put_number(struct bt_buffer *wire, uint64_t number)
{
    bt_buffer_append(wire, &number, sizeof number);
}

void bt_put_span(struct bt_buffer *wire, struct bt_span span)
{
    bt_put_number(wire, span.size);
    bt_buffer_append(wire, span.data, span.size);
    bt_buffer_append(wire, "", 1);
}

void bt_put_string(struct bt_buffer *wire, const char *string)
{
    bt_put_span(wire, (struct bt_span){string, string ? strlen(string) : 0});
}

static const char *take(struct bt_reader *reader, size_t size)
{
    if (size > reader->rest.size)
        reader->failed = true;
    if (reader->failed)
        return NULL;

    const char *taken = reader->rest.data;
    reader->rest = (struct bt_span){taken + size, reader->rest.size - size};
    return taken;
}

uint64_t bt_get_number(struct bt_reader *reader)
{
    uint64_t number = 0;
    const char *bytes = take(reader, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return number;
}

struct bt_span bt_get_span(struct bt_reader *reader)
{
    size_t size = bt_get_number(reader);
    const char *data = take(reader, size), *terminator = take(reader, 1);
    if (terminator && *terminator == '\0')
        return (struct bt_span){data, size};

    reader->failed = true;
    return (struct bt_span){"", 0};
}

const char *bt_get_string(struct bt_reader *reader)
{
    return bt_get_span(reader).data;
}

size_t bt_get_count(struct bt_reader *reader)
{
    uint64_t count = bt_get_number(reader);
    if (count > reader->rest.size / sizeof(uint64_t))
        reader->failed = true;
    return reader->failed ? 0 : count;
}
