/* The processors that the scheduler may use, and groups: the subsets of them that queues run on. */
#pragma once

#include "os/affinity.h"

#include <CL/cl.h>

enum { BT_TOPOLOGY_LEVELS = 4, BT_WORKER_STACK_SIZE = 9 << 20 };

/* Each processor gets one worker, whose thread starts when there is work for it. */
struct bt_processor {
    /* Where the worker stays while it runs the work of a group that is not the whole. */
    unsigned cpu;

    /* Where it may roam otherwise: say, the allowed CPUs of its NUMA node. */
    struct bt_cpu_set range;

    /* The parts of the machine that it lies in, from the largest to the smallest: say package,
     * NUMA node, last-level cache and core. Workers steal first from those with which they task
     * the most leading entries. */
    unsigned location[BT_TOPOLOGY_LEVELS];
};

struct bt_worker_group;

/* Copies the list, starts nothing, and returns the group of all the processors. It succeeds at most
 * once in a process; after NULL, for want of memory, it may be tried again. */
struct bt_worker_group *bt_worker_group_of_all(const struct bt_processor *processors,
                                               unsigned count);

/* Returns the group of the processors with these distinct indices in that list, or NULL for want of
 * memory. Equal subsets task a group, which lasts as long as the process. */
struct bt_worker_group *bt_worker_group_of(const unsigned *indices, unsigned count);

/* Makes sure that the group has a thread, so that work given to it later is certain to run. */
cl_int bt_worker_group_start(struct bt_worker_group *group);
