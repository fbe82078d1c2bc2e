/* Where kernels' printf goes. */
#pragma once

#include "util/buffer.h"

/* Writes whole calls to standard output, and empties `text`. */
void bt_write_printed(struct bt_buffer *text);
