/* The formats of OpenCL C's printf: C99's, with vectors, and the same in every locale. */
#pragma once

#include "abi/kernel.h"
#include "util/buffer.h"

/* For a kernel whose strings are not in the host's memory. */
struct bt_strings {
    /* Returns a copy that lasts as long as `strings`, or NULL. */
    const char *(*fetch)(struct bt_strings *strings, const char *address);
};

/* Appends to `text`. Fails, with a part appended, if the format is malformed or does not suit the
 * arguments, or if memory runs out. `strings` may be NULL. */
bool bt_format(struct bt_buffer *text, const char *format, const struct bt_print_arg *args,
               uint32_t arg_count, const void *values, struct bt_strings *strings);
