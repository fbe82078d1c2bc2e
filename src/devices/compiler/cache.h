/* The disk cache of the compiler's responses. It is a convenience: any failure is just a miss. */
#pragma once

#include "abi/protocol.h"
#include "util/hash.h"

/* Sets `path` to the entry's file, whether that exists or not. False if there is no cache, or none
 * that only this user can write to. */
bool bt_cache_locate(struct bt_hash key, struct bt_buffer *path);

/* `response` points into `storage`. */
bool bt_cache_read(const char *path, struct bt_hash key, struct bt_buffer *storage,
                   struct bt_response *response);

/* The file starts with the response's output, so that a shared object can be loaded from it. */
bool bt_cache_write(const char *path, struct bt_hash key, const struct bt_response *response);

/* Whether there is a file for the entry, which may yet prove damaged. */
bool bt_cache_has(const char *path);

/* A mark beside an entry that does not exist yet. */
bool bt_cache_is_wanted(const char *path);
void bt_cache_set_wanted(const char *path, bool is_wanted);

/* Writes a program's source for a debugger to list, and sets `path` to it if that worked. */
void bt_cache_keep_source(struct bt_span source, struct bt_buffer *path);
