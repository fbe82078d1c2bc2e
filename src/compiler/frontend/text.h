/* From source as people save it to what Clang reads. */
#pragma once

#include "util/buffer.h"

/* Turns UTF-16 with a byte-order mark into UTF-8, drops NULs at the end, and ends the last line.
 * Everything else, a comment in Latin-1 included, Clang takes as it is. */
void bt_decode_source(struct bt_span bytes, struct bt_buffer *text);
