/* The processor as this process sees it. Under Valgrind or an emulator, a host sees another than
 * the compiler that it starts. */
#pragma once

#include "util/buffer.h"

struct bt_cpu_identity {
    uint32_t cpuid[12]; /* the model and its features, without what differs from core to core */
    char level[16];     /* the best of x86-64, x86-64-v2, -v3 and -v4 that it has all of */
};

/* The bytes of a struct bt_cpu_identity. */
struct bt_span bt_own_processor(void);

/* LLVM's name for the processor that another process has described, or NULL if it is this one's.
 * The result points into `processor`. */
const char *bt_name_processor(struct bt_span processor);
