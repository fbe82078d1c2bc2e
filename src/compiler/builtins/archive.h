/* The packed built-in library. It lives and dies with one build of baton-cc.
 *
 * A shard is a bitcode module with the overloads of one name. They have linkonce linkage, so that
 * linking a shard loads only those that are called. */
#pragma once

#include <stdint.h>

/* Offsets count from the end of `entries`. */
struct bt_archive_entry {
    uint32_t name_offset; /* of a mangled name, with its NUL */
    uint32_t shard_offset, shard_size;
};

struct bt_archive {
    uint32_t count;
    struct bt_archive_entry entries[]; /* in strcmp's order */
};

extern const struct bt_archive bt_builtin_archive;
