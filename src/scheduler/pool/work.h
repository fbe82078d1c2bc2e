/* The work that the pool runs: a function over a range of units. */
#pragma once

#include "scheduler/graph/work.h"

#include <stdatomic.h>

/* Memory that stays with one thread from chunk to chunk. */
struct bt_scratch;

/* Returns at least `size` page-aligned bytes of unspecified content, or NULL. */
void *bt_scratch_reserve(struct bt_scratch *scratch, size_t size);

/* How work that may take long lets other work in: it reads `word` now and then, and calls `answer`
 * if that is positive. It stops if the word is negative, then or afterwards. */
struct bt_poll {
    atomic_int word;
    void (*answer)(struct bt_poll *poll);
};

enum { BT_POLL_STOPPED = -1 };

/* One thread's claim on some units of a command. */
struct bt_chunk {
    uint64_t first, count;      /* work that stops early lowers `count` to what it finished */
    const atomic_int *stop;     /* becomes negative when the command is to stop */
    struct bt_poll *poll;       /* NULL on an application's thread, which has only that */
    struct bt_scratch *scratch; /* NULL on an application's thread, which runs only inline work */
    unsigned worker, worker_count; /* the thread's place among those that may run the command */
};

/* The `work` of a command that has units, and is to run on the pool, is the `base` of one of these.
 */
struct bt_pool_work {
    struct bt_work base;

    /* Runs a chunk; others may run on other threads. It starts, and must return, in the default
     * floating-point mode. A negative result stops the command and becomes its status. */
    cl_int (*run)(void *payload, struct bt_chunk *chunk);

    /* Optional, for work in stages. It is called under the node's lock when all units are done, and
     * returns those of the next stage, which count from 0 again; or 0 after the last. */
    uint64_t (*next_stage)(void *payload);

    uint64_t grain;      /* chunks start at multiples of this many units; 0 means 1 */
    bool runs_host_code; /* the application's own, which may block or call OpenCL */
    bool may_run_inline; /* it needs no scratch memory, and a few KiB of stack at most */
};
