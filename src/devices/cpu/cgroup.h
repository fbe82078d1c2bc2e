/* The limits that containers and service managers set, which hwloc does not read. */
#pragma once

#include "util/common.h"

/* UINT64_MAX where there is none. */
struct bt_cgroup_limits {
    uint64_t processors; /* the CPU quota, rounded up */
    uint64_t memory;
};

/* The tightest limits of a process's groups and their ancestors, in version 1 or 2. `membership` is
 * the file that lists the groups, and `mount` the directory that holds them. */
struct bt_cgroup_limits bt_cgroup_limits(const char *membership, const char *mount);
