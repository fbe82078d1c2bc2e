/* Where the cache lies, whether that can be trusted, and how it is kept small. */
#pragma once

#include "util/buffer.h"

#include <sys/stat.h>

/* Appends the directory's real path, after making it if need be. The cache holds code that gets
 * loaded, so this fails if another user could change what is there. */
bool bt_cache_directory(struct bt_buffer *path);

/* Whether only this user can write to a file. */
bool bt_is_private(const struct stat *file);

/* Removes the entries used longest ago, until the rest take at most `size` bytes. */
void bt_cache_evict(uint64_t size);
