/* What the scheduler knows of the work that it runs: a range of units, and a few functions. */
#pragma once

#include "util/common.h"

#include <CL/cl.h>
#include <stdatomic.h>

/* Memory that stays with one thread from chunk to chunk. */
struct bt_scratch;

/* Returns at least `size` page-aligned bytes of unspecified content, or NULL. */
void *bt_scratch_reserve(struct bt_scratch *scratch, size_t size);

/* One thread's claim on some units of a command. */
struct bt_chunk {
    uint64_t first, count;      /* work that stops early lowers `count` to what it finished */
    const atomic_int *stop;     /* becomes nonzero when the command is to stop */
    struct bt_scratch *scratch; /* NULL on an application's thread, which runs only inline work */
    unsigned worker, worker_count; /* the thread's place among those that may run the command */
};

enum bt_work_flags {
    BT_WORK_COUNTS_UNITS = 1 << 0,    /* progress is reported in units, not as 0 or 1 of 1 */
    BT_WORK_RELEASES_MEMORY = 1 << 1, /* an unmap or a free, which cancellation never reaches */
    BT_WORK_RUNS_HOST_CODE = 1 << 2,  /* the application's own, which may block or call OpenCL */
    BT_WORK_MAY_RUN_INLINE =
        1 << 3,                 /* it needs no scratch memory, and a few KiB of stack at most */
    BT_WORK_IS_MARKER = 1 << 4, /* it has no units, and is to end after all before it */
};

struct bt_work {
    /* Runs a chunk; others may run on other threads. It starts, and must return, in the default
     * floating-point mode. A negative result stops the command and becomes its status. */
    cl_int (*run)(void *payload, struct bt_chunk *chunk);

    /* Optional. Called exactly once, with no lock held, after the last chunk if any ran, and
     * before anyone can see the command's final status. It does not block. */
    void (*finish)(void *payload, cl_int status);

    /* Optional. Turns progress in units into the measure that the application expects. */
    void (*restate_progress)(const void *payload, uint64_t *done, uint64_t *total);

    uint64_t grain; /* chunks start at multiples of this many units; 0 means 1 */
    unsigned flags;
};
