/* Native kernels: functions of the application's that run as commands. */
#pragma once

#include "core/memory/memory.h"
#include "core/queue/command.h"

struct bt_native_arguments {
    const char *block;
    size_t size;
    cl_uint buffer_count;
    const cl_mem *buffers;  /* each may be NULL */
    const void **locations; /* in the block, where each buffer's address goes */
};

cl_int bt_enqueue_native_kernel(const struct bt_enqueue *enqueue, void (*function)(void *),
                                const struct bt_native_arguments *arguments);
