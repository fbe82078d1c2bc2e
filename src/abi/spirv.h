/* The SPIR-V that Baton takes: what a device reports, and what the compiler lets a module declare.
 */
#pragma once

#include "util/buffer.h"

enum { BT_SPIRV_LAST_MINOR = 6 }; /* of version 1 */
enum { BT_SPIRV_HEADER_WORDS = 5 };

extern const uint32_t bt_spirv_capabilities[];
extern const char *const bt_spirv_extensions[], *const bt_spirv_instruction_sets[];
extern const size_t bt_spirv_capability_count, bt_spirv_extension_count,
    bt_spirv_instruction_set_count;

/* Whether it starts with the magic number, in either byte order. */
bool bt_looks_like_spirv(struct bt_span bytes);

struct bt_spec_constant {
    uint32_t id, size;
    uint64_t value;
};
