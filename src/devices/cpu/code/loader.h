/* Loading a kernel's machine code into the process. */
#pragma once

#include "abi/kernel.h"
#include "util/buffer.h"

/* Starts as {0}. */
struct bt_code {
    const struct bt_kernel_code *entry; /* NULL until it is loaded */
    struct bt_library {
        void *handle;
        struct bt_span mapping; /* where the code lies instead, if it has no handle */
    } library;
};

/* Tells apart the processors that need different code. */
struct bt_span bt_cpu_identify(void);

/* `path` may name a file that starts with the bytes of `object`. On failure, `log` says why. */
bool bt_cpu_load(struct bt_code *code, struct bt_span object, const char *path,
                 struct bt_buffer *log);
void bt_cpu_unload(struct bt_code *code);
