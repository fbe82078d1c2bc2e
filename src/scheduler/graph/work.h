/* What the graph knows of a node's work. An executor embeds this in what it needs to run it. */
#pragma once

#include "util/common.h"

#include <CL/cl.h>

enum bt_work_flags {
    BT_WORK_COUNTS_UNITS = 1 << 0,    /* progress is reported in units, not as 0 or 1 of 1 */
    BT_WORK_RELEASES_MEMORY = 1 << 1, /* an unmap or a free, which cancellation never reaches */
    BT_WORK_IS_MARKER = 1 << 2,       /* it has no units, and is to end after all before it */
    BT_WORK_IGNORES_CANCEL = 1 << 3,  /* an external event that only its owner ends */
};

struct bt_work {
    unsigned flags;

    /* Optional. Called exactly once, with no lock held, when the work has stopped or will never
     * start, and before anyone can see the node's final status. It does not block. */
    void (*finish)(void *payload, cl_int status);

    /* Optional. Turns progress in units into the measure that the application expects. */
    void (*restate_progress)(const void *payload, uint64_t *done, uint64_t *total);

    /* For work that may end CL_KERNEL_FAULT_EXT: its message then, or NULL for want of memory.
     * The node's owner frees that. */
    char *(*fault_text)(const void *payload);
};
