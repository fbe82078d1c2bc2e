/* The runtime's own two kernels. */
#pragma once

#include "abi/gpu.h"
#include "devices/transfer.h"

/* The parameter of `gate`, which runs as one thread. It tells the host that the stream has come
 * this far, and then halts the launches behind it if they have been withdrawn. */
struct bt_gpu_gate {
    struct bt_gpu_signals *signals;
    uint64_t ticket;
};

/* The parameter of `fill`. A thread writes one unit, of the row that is its block's y. */
struct bt_gpu_fill {
    char pattern[BT_MAX_PATTERN_SIZE];
    char *to;
    uint64_t row_pitch;
    uint32_t row_units, unit; /* of 1 byte, or of 16 that are aligned */
};

extern const char bt_gpu_helpers[]; /* PTX */
