/* Writing JSON. */
#pragma once

#include "util/buffer.h"

/* Appends `text` in quotes. Bytes that are not UTF-8 become U+FFFD. */
void bt_json_string(struct bt_buffer *json, const char *text);
