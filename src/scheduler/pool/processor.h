/* What the pool is told of the machine. */
#pragma once

#include "os/affinity.h"

enum { BT_TOPOLOGY_LEVELS = 4, BT_WORKER_STACK_SIZE = 9 << 20 };

/* Each processor gets one worker, whose thread starts when there is work for it. */
struct bt_processor {
    /* Where the worker stays while it runs the work of a group that is not the whole. */
    unsigned cpu;

    /* Where it may roam otherwise: say, the allowed CPUs of its NUMA node. */
    struct bt_cpu_set range;

    /* The parts of the machine that it lies in, from the largest to the smallest: say package,
     * NUMA node, last-level cache and core. Workers steal first from those with which they share
     * the most leading entries. */
    unsigned location[BT_TOPOLOGY_LEVELS];
};
