/* Reading the kernel's small files in /proc and /sys, without allocating. */
#pragma once

#include "util/common.h"

#include <fcntl.h>
#include <unistd.h>

/* Leaves the start of the file in `text`, as a string; an empty one if it cannot be read. */
static inline void bt_read_system_file(int directory, const char *name, char *text, size_t capacity)
{
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[BT_MAX(size, 0)] = '\0';
    if (file >= 0)
        close(file);
}
