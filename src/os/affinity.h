/* Keeping to the process's affinity mask. Linux has one for each thread; the process's is the union
 * of those of the host's threads, and may change at any time. Nothing here allocates. */
#pragma once

#include "util/common.h"

#include <sched.h>

/* Baton's own threads are told from the host's by the start of their names. */
#define BT_THREAD_PREFIX "baton-"

/* The most that Linux can be built for. A cpu_set_t has room for 1,024. */
enum { BT_MAX_CPUS = 8192 };

struct bt_cpu_set {
    cpu_set_t parts[BT_MAX_CPUS / CPU_SETSIZE];
};

/* The size and the mask, as sched_getaffinity() and sched_setaffinity() take them. */
#define BT_CPUS(set) sizeof(struct bt_cpu_set), (set)->parts

static inline unsigned bt_count_cpus(const struct bt_cpu_set *set)
{
    return CPU_COUNT_S(sizeof *set, set->parts);
}

/* Returns false if the system will not say. */
bool bt_process_affinity(struct bt_cpu_set *allowed);

/* Binds a thread of Baton's, the caller, to those of `wanted` that the process has, or to all that
 * it has if there are none. */
void bt_bind_thread(const struct bt_cpu_set *wanted);

/* For a new thread, which may have inherited CPUs that the host has since given up. */
void bt_confine_thread(void);

/* Gives a child process the caller's mask. */
void bt_copy_affinity_to(pid_t child);
