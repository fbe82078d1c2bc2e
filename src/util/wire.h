/* Numbers and byte strings, one after another: how messages and cache entries are spelled. */
#pragma once

#include "util/buffer.h"

void bt_put_number(struct bt_buffer *wire, uint64_t number);
void bt_put_span(struct bt_buffer *wire, struct bt_span span);
void bt_put_string(struct bt_buffer *wire, const char *string); /* NULL counts as empty */

/* Reading what is not there sets `failed` and yields zero or nothing, so a caller checks once, at
 * the end. Spans and strings point into the input, where a NUL follows each. */
struct bt_reader {
    struct bt_span rest;
    bool failed;
};

uint64_t bt_get_number(struct bt_reader *reader);
struct bt_span bt_get_span(struct bt_reader *reader);
const char *bt_get_string(struct bt_reader *reader);

/* A number of items to follow: never more than the rest of the input could hold. */
size_t bt_get_count(struct bt_reader *reader);

static inline bool bt_read_all(const struct bt_reader *reader)
{
    return !reader->failed && reader->rest.size == 0;
}
