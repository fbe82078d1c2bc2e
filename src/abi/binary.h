/* Program binaries: a header, then LLVM bitcode as the front end left it.
 *
 * Users store these, so every version must load for ever. docs/programs.md gives the format.
 */
#pragma once

#include "util/buffer.h"

/* The values are those of cl_program_binary_type. */
enum bt_binary_type { BT_BINARY_OBJECT = 1, BT_BINARY_LIBRARY = 2, BT_BINARY_EXECUTABLE = 4 };

struct bt_binary {
    enum bt_binary_type type;
    struct bt_span bitcode;
};

void bt_write_binary(struct bt_buffer *bytes, const struct bt_binary *binary);

/* False if `bytes` are damaged, foreign or of a later version. `binary` points into them. */
bool bt_read_binary(struct bt_span bytes, struct bt_binary *binary);

/* Whether `bytes` start as a binary does, be it sound or not. */
bool bt_looks_like_binary(struct bt_span bytes);
