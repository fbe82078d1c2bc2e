#include "devices/cpu/topology.h"

#include "devices/cpu/cgroup.h"
#include "devices/cpu/hwloc_host.h"
#include "scheduler/pool/worker_group.h"
#include "util/nofail_alloc.h"
#include "util/settings.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>

/* Never touched. Freeing a block of under 32 MiB would raise the threshold at which the host's
 * malloc() maps blocks by themselves. */
enum { ENOUGH_FOR_HWLOC = 33 << 20 };

/* One that hwloc was asked to make up, and not told to take for this one. */
static bool is_imagined(hwloc_topology_t machine)
{
    const char *source = hwloc_obj_get_info_by_name(hwloc_get_root_obj(machine), "Backend");
    const char *is_this = secure_getenv("HWLOC_THISSYSTEM");
    return secure_getenv("HWLOC_SYNTHETIC") && source && strcmp(source, "Synthetic") == 0 &&
           !(is_this && strcmp(is_this, "1") == 0);
}

/* Returns how many CPUs the process has. hwloc's own way to do this gives up if threads differ in
 * their masks. A machine that has none of the process's CPUs stays as it is. */
static uint64_t restrict_to_process(hwloc_topology_t machine)
{
    struct bt_cpu_set allowed;
    if (is_imagined(machine) || !bt_process_affinity(&allowed))
        return UINT64_MAX;

    hwloc_cpuset_t set = hwloc_bitmap_alloc();
    hwloc_cpuset_from_glibc_sched_affinity(machine, set, allowed.parts, sizeof allowed);
    if (!hwloc_bitmap_isincluded(hwloc_topology_get_topology_cpuset(machine), set))
        hwloc_topology_restrict(machine, set, 0);
    hwloc_bitmap_free(set);
    return bt_count_cpus(&allowed);
}

static hwloc_topology_t load(uint64_t *cpu_count)
{
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return NULL;

    /* Or discovery would move the host's thread from CPU to CPU. */
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_io_types_filter(machine, HWLOC_TYPE_FILTER_KEEP_NONE);

    bool is_loaded = hwloc_topology_load(machine) == 0;
    if (is_loaded)
        *cpu_count = restrict_to_process(machine);
    if (!is_loaded || hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU) < 1) {
        hwloc_topology_destroy(machine);
        return NULL;
    }
    return machine;
}

static hwloc_topology_t load_described_or_real(uint64_t *cpu_count)
{
    hwloc_topology_t machine = load(cpu_count);
    if (machine)
        return machine;
    bt_hwloc_ignore_environment();
    return load(cpu_count);
}

/* ---- Workers ---- */

static unsigned count_workers(hwloc_topology_t machine, uint64_t quota)
{
    if (bt_settings()->threads)
        return bt_settings()->threads;

    uint64_t allowed = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU);
    return BT_MIN(BT_MIN(allowed, quota), BT_MAX_THREADS);
}

/* 0 for all where the machine has no such level. */
static unsigned index_of(hwloc_topology_t machine, hwloc_obj_type_t type, hwloc_obj_t cpu)
{
    hwloc_obj_t part = hwloc_get_next_obj_covering_cpuset_by_type(machine, cpu->cpuset, type, NULL);
    return part ? part->logical_index : 0;
}

static void place_worker(hwloc_topology_t machine, hwloc_obj_t cpu, struct bt_processor *processor,
                         unsigned *domains)
{
    static const hwloc_obj_type_t level_types[BT_TOPOLOGY_LEVELS] = {
        HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_CORE};
    static const hwloc_obj_type_t domain_types[BT_DOMAIN_COUNT] = {
        HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE,
        HWLOC_OBJ_L1CACHE};

    for (unsigned i = 0; i < BT_TOPOLOGY_LEVELS; i++)
        processor->location[i] = index_of(machine, level_types[i], cpu);
    for (unsigned i = 0; i < BT_DOMAIN_COUNT; i++)
        domains[i] = index_of(machine, domain_types[i], cpu);

    hwloc_obj_t node =
        hwloc_get_next_obj_covering_cpuset_by_type(machine, cpu->cpuset, HWLOC_OBJ_NUMANODE, NULL);
    hwloc_cpuset_t range = (node ? node : hwloc_get_root_obj(machine))->cpuset;
    hwloc_cpuset_to_glibc_sched_affinity(machine, range, processor->range.parts,
                                         sizeof processor->range);
    processor->cpu = cpu->os_index;
}

/* Spreads the workers evenly, so that fewer workers than CPUs get a core each before any two share
 * one, and more workers than CPUs sit beside those with which they share. */
static bool place_workers(hwloc_topology_t machine, unsigned count, struct bt_topology *topology)
{
    topology->worker_count = count;
    topology->processors = calloc(count, sizeof *topology->processors);
    topology->domains = calloc(count, sizeof *topology->domains);
    if (!topology->processors || !topology->domains) {
        free(topology->processors);
        free(topology->domains);
        return false;
    }

    unsigned cpu_count = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU);
    for (unsigned i = 0; i < count; i++) {
        hwloc_obj_t cpu = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, i * cpu_count / count);
        place_worker(machine, cpu, &topology->processors[i], topology->domains[i]);
    }
    return true;
}

/* ---- The description ---- */

static const char *processor_info(hwloc_topology_t machine, const char *name, const char *fallback)
{
    for (hwloc_obj_t part = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0); part;
         part = part->parent) {
        const char *value = hwloc_obj_get_info_by_name(part, name);
        if (value && *value)
            return value;
    }
    return fallback;
}

static void describe(hwloc_topology_t machine, uint64_t memory_limit,
                     struct bt_device_description *description)
{
    snprintf(description->name, sizeof description->name, "%s",
             processor_info(machine, "CPUModel", "CPU"));
    snprintf(description->vendor, sizeof description->vendor, "%s",
             processor_info(machine, "CPUVendor", "Unknown"));

    /* The outermost cache is the one that counts. */
    description->cache_size = 1 << 20;
    description->cache_line = BT_CACHE_LINE;
    for (hwloc_obj_t part = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0); part;
         part = part->parent) {
        if (hwloc_obj_type_is_dcache(part->type) && part->attr->cache.linesize) {
            description->cache_size = part->attr->cache.size;
            description->cache_line = part->attr->cache.linesize;
        }
    }

    /* Not hwloc's figure, which leaves out the nodes that the process has no CPU on. */
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    description->limits.memory_size = BT_MIN(installed, memory_limit);
    description->limits.max_allocation = description->limits.memory_size / 2;
}

bool bt_read_topology(struct bt_topology *topology, struct bt_device_description *description)
{
    uint64_t cpu_count = 0;
    hwloc_topology_t machine =
        bt_take_reserve(ENOUGH_FOR_HWLOC) ? load_described_or_real(&cpu_count) : NULL;
    bt_free_reserve();
    if (!machine)
        return false;

    struct bt_cgroup_limits limits = bt_cgroup_limits("/proc/thread-self/cgroup", "/sys/fs/cgroup");
    describe(machine, limits.memory, description);
    unsigned count = count_workers(machine, BT_MIN(cpu_count, limits.processors));
    bool placed = place_workers(machine, count, topology);
    hwloc_topology_destroy(machine);
    return placed;
}
