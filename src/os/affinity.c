#include "os/affinity.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool includes(const struct bt_cpu_set *set, const struct bt_cpu_set *part)
{
    struct bt_cpu_set common;
    CPU_AND_S(sizeof common, common.parts, set->parts, part->parts);
    return CPU_EQUAL_S(sizeof common, common.parts, part->parts);
}

static bool is_batons(int tasks, const char *thread)
{
    char path[32], name[sizeof BT_THREAD_PREFIX - 1];
    snprintf(path, sizeof path, "%.16s/comm", thread);
    int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool matches = read(file, name, sizeof name) == sizeof name &&
                   memcmp(name, BT_THREAD_PREFIX, sizeof name) == 0;
    close(file);
    return matches;
}

static void add_threads(int tasks, struct bt_cpu_set *allowed)
{
    _Alignas(struct dirent64) char entries[2048];
    for (ssize_t size; (size = getdents64(tasks, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (ssize_t at = 0; at < size; at += entry->d_reclen) {
            entry = (const struct dirent64 *)(entries + at);
            pid_t thread = strtol(entry->d_name, NULL, 10);
            struct bt_cpu_set theirs;
            if (thread > 0 && sched_getaffinity(thread, BT_CPUS(&theirs)) == 0 &&
                !includes(allowed, &theirs) && !is_batons(tasks, entry->d_name))
                CPU_OR_S(sizeof theirs, allowed->parts, allowed->parts, theirs.parts);
        }
    }
}

/* May stop once it has found all of `enough`, which is optional. Without /proc, the caller stands
 * for the threads other than the first. */
static bool find_affinity(const struct bt_cpu_set *enough, struct bt_cpu_set *allowed)
{
    if (sched_getaffinity(getpid(), BT_CPUS(allowed)) != 0)
        return false;
    if (enough && includes(allowed, enough))
        return true;

    struct bt_cpu_set own;
    int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tasks >= 0) {
        add_threads(tasks, allowed);
        close(tasks);
    } else if (sched_getaffinity(0, BT_CPUS(&own)) == 0) {
        CPU_OR_S(sizeof own, allowed->parts, allowed->parts, own.parts);
    }
    return true;
}

bool bt_process_affinity(struct bt_cpu_set *allowed)
{
    return find_affinity(NULL, allowed);
}

/* Leaves in `set` those of its CPUs that the process has, or else all that the process has. */
static bool fit_to_process(struct bt_cpu_set *set)
{
    struct bt_cpu_set allowed;
    if (!find_affinity(set, &allowed))
        return false;
    CPU_AND_S(sizeof allowed, set->parts, set->parts, allowed.parts);
    if (bt_count_cpus(set) == 0)
        *set = allowed;
    return true;
}

void bt_bind_thread(const struct bt_cpu_set *wanted)
{
    struct bt_cpu_set set = *wanted;
    if (fit_to_process(&set))
        sched_setaffinity(0, BT_CPUS(&set));
}

void bt_confine_thread(void)
{
    struct bt_cpu_set inherited;
    if (sched_getaffinity(0, BT_CPUS(&inherited)) != 0)
        return;
    struct bt_cpu_set set = inherited;
    if (fit_to_process(&set) && !CPU_EQUAL_S(sizeof set, set.parts, inherited.parts))
        sched_setaffinity(0, BT_CPUS(&set));
}

void bt_copy_affinity_to(pid_t child)
{
    struct bt_cpu_set own;
    if (sched_getaffinity(0, BT_CPUS(&own)) == 0)
        sched_setaffinity(child, BT_CPUS(&own));
}
