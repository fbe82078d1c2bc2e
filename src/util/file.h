/* Whole files. On failure, errno says why. */
#pragma once

#include "util/buffer.h"

/* These append to `contents`, and fail with EFBIG for more than `limit` bytes. */
bool bt_read_descriptor(int fd, size_t limit, struct bt_buffer *contents);
bool bt_read_file(const char *path, size_t limit, struct bt_buffer *contents);

/* Past RLIMIT_FSIZE it fails with EFBIG, and raises no signal. */
bool bt_write_descriptor(int fd, struct bt_span bytes);
