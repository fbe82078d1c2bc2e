/* The machine as hwloc sees it, within what the process is allowed to use. */
#pragma once

#include "devices/device.h"

/* The affinity domains from CL_DEVICE_AFFINITY_DOMAIN_NUMA to _L1_CACHE, by their bits' indices. */
enum { BT_DOMAIN_COUNT = 5 };

/* Neighbours in the machine are neighbours in the list. The arrays come from malloc(). */
struct bt_topology {
    unsigned worker_count;
    struct bt_processor *processors;
    unsigned (*domains)[BT_DOMAIN_COUNT]; /* for each worker, which of each kind it is in */
};

/* Also describes the processor's name, caches and memory. After false there is nothing to free. */
bool bt_read_topology(struct bt_topology *topology, struct bt_device_description *description);
