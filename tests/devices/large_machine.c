/* A machine with more CPUs than a cpu_set_t holds. hwloc makes it up, and the linker's --wrap puts
 * these functions in the place of its kernel. */
#include "devices/cpu/topology.h"
#include "scheduler/pool/worker_group.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdlib.h>

enum { CPUS = 1280, FIRST_ALLOWED = 1020, ALLOWED = 10 };

static struct bt_cpu_set last_bound;

int get_affinity(pid_t thread, size_t size, cpu_set_t *set) __asm__("__wrap_sched_getaffinity");
int set_affinity(pid_t thread, size_t size,
                 const cpu_set_t *set) __asm__("__wrap_sched_setaffinity");

int get_affinity(BT_UNUSED pid_t thread, size_t size, cpu_set_t *set)
{
    if (size < CPU_ALLOC_SIZE(CPUS)) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(size, set);
    for (unsigned i = 0; i < ALLOWED; i++)
        CPU_SET_S(FIRST_ALLOWED + i, size, set);
    return 0;
}

int set_affinity(BT_UNUSED pid_t thread, size_t size, const cpu_set_t *set)
{
    CPU_OR_S(BT_MIN(size, sizeof last_bound), last_bound.parts, set, set);
    return 0;
}

Test(large_machine, workers_get_the_allowed_cpus_whatever_their_numbers, .timeout = 60)
{
    setenv("HWLOC_SYNTHETIC", "package:10 core:64 pu:2", true);
    setenv("HWLOC_THISSYSTEM", "1", true);
    setenv("BATON_THREADS", "10", true);
    struct bt_topology topology;
    cr_assert(bt_read_topology(&topology, &(struct bt_device_description){0}));
    for (unsigned i = 0; i < ALLOWED; i++) {
        cr_assert_eq(topology.processors[i].cpu, FIRST_ALLOWED + i);
        bt_bind_thread(&topology.processors[i].range);
        cr_assert_eq(bt_count_cpus(&last_bound), ALLOWED);
        cr_assert(CPU_ISSET_S(FIRST_ALLOWED + i, sizeof last_bound, last_bound.parts));
    }
    free(topology.processors);
    free(topology.domains);
}
