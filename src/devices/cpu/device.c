/* The CPU device: the scheduler's workers are its compute units, and the host's memory its own. */
#include "devices/cpu/kernel.h"
#include "devices/cpu/memory.h"
#include "devices/cpu/system_file.h"
#include "devices/cpu/topology.h"
#include "devices/cpu/transfer.h"
#include "scheduler/pool/worker_group.h"
#include "util/hash.h"
#include "util/settings.h"

#include <stdlib.h>
#include <string.h>

/* Written by the one discovery that succeeds, and kept for the life of the process. */
static struct bt_device_description description = {.type = CL_DEVICE_TYPE_CPU};
static unsigned (*domains)[BT_DOMAIN_COUNT];
static unsigned units[BT_MAX_THREADS];

static unsigned domain_of(unsigned unit, cl_device_affinity_domain domain)
{
    return domains[unit][__builtin_ctzll(domain)];
}

static cl_int call(void *payload, BT_UNUSED struct bt_chunk *chunk)
{
    struct bt_call *job = payload;
    job->function(job->has_arguments ? job->arguments : NULL);
    return CL_SUCCESS;
}

static const struct bt_pool_work call_work = {.run = call, .runs_host_code = true};

static const struct bt_device_ops ops = {
    .allocate = bt_cpu_allocate,
    .free = bt_cpu_free,
    .trim = bt_cpu_trim,
    .domain_of = domain_of,
    .kernels = &bt_cpu_kernel_ops,
    .copy = &bt_cpu_copy.base,
    .fill = &bt_cpu_fill.base,
    .call = &call_work.base,
};

static void describe_instruction_set(void)
{
    enum { PCI_AMD = 0x1022, PCI_INTEL = 0x8086 };
    description.vendor_id = __builtin_cpu_is("amd")     ? PCI_AMD
                            : __builtin_cpu_is("intel") ? PCI_INTEL
                                                        : 0;
    description.vector_bytes = __builtin_cpu_supports("avx512f") ? 64
                               : __builtin_cpu_supports("avx2")  ? 32
                                                                 : 16;
    description.fused_multiply_add = __builtin_cpu_supports("fma");
}

/* Virtual machines have no frequency scaling, but do report a present speed. */
static cl_uint clock_mhz(void)
{
    char text[1024];
    bt_read_system_file(AT_FDCWD, "/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", text,
                        sizeof text);
    if (*text)
        return strtoul(text, NULL, 10) / 1000;

    bt_read_system_file(AT_FDCWD, "/proc/cpuinfo", text, sizeof text);
    const char *line = strstr(text, "cpu MHz");
    const char *colon = line ? strchr(line, ':') : NULL;
    return colon ? strtoul(colon + 1, NULL, 10) : 0;
}

/* The same for a model of processor in every process and release. */
static void make_uuid(void)
{
    struct bt_hash hash = bt_hash((struct bt_span){description.name, strlen(description.name)});
    memcpy(description.uuid, &hash, sizeof description.uuid);
}

struct bt_worker_group *bt_cpu_discover(struct bt_device *device)
{
    struct bt_topology topology;
    if (!bt_read_topology(&topology, &description))
        return NULL;

    struct bt_worker_group *workers =
        bt_worker_group_of_all(topology.processors, topology.worker_count);
    free(topology.processors);
    if (!workers) {
        free(topology.domains);
        return NULL;
    }

    domains = topology.domains;
    for (unsigned unit = 0; unit < topology.worker_count; unit++)
        units[unit] = unit;
    describe_instruction_set();
    description.clock_mhz = clock_mhz();
    make_uuid();
    *device = (struct bt_device){&ops, &description, topology.worker_count, units};
    return workers;
}
