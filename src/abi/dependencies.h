/* What a compilation found at each path that it looked at, so that its result can be reused for as
 * long as every one of them still holds the same: the same text, a directory, or nothing. */
#pragma once

#include "util/buffer.h"

enum { BT_MAX_SOURCE_SIZE = 64 << 20 };

enum bt_path_kind { BT_PATH_ABSENT, BT_PATH_DIRECTORY, BT_PATH_FILE, BT_PATH_UNREADABLE };

/* Looks at `path`, and adds what it finds to `dependencies`. A file's bytes go to `contents`, which
 * is empty. Devices and pipes, which may never end, are unreadable. With that, errno says why. */
enum bt_path_kind bt_depend_on(struct bt_buffer *dependencies, const char *path,
                               struct bt_buffer *contents);

bool bt_dependencies_hold(struct bt_span dependencies);
