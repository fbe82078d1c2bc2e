#include "devices/cpu/device.h"

#include "abi/groups.h"
#include "devices/cpu/memory.h"
#include "devices/cpu/printer.h"
#include "devices/cpu/program.h"
#include "devices/cpu/replay.h"
#include "devices/cpu/system_file.h"
#include "devices/cpu/topology.h"
#include "devices/cpu/transfer.h"
#include "scheduler/pool/worker_group.h"
#include "util/hash.h"
#include "util/settings.h"

#include <stdlib.h>
#include <string.h>

/* Written by the one discovery that succeeds, and kept for the life of the process. */
static struct bt_device_description description = {
    .local_memory_type = CL_GLOBAL,
    .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
           CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS,
    .unified_memory = BT_UNIFIED_COHERENT,
    .limits =
        {
            .local_memory_size = 256 << 10,
            .constant_buffer_size = 16 << 20,
            .group_size = BT_MAX_GROUP_SIZE,
            .group_depth = BT_MAX_GROUP_SIZE,
            .sub_group_size = BT_SUB_GROUP_SIZE,
            .min_sub_group_size = BT_MIN_SUB_GROUP_SIZE,
            .max_sub_group_size = BT_MAX_SUB_GROUP_SIZE,
            .parameter_size = 4096,
            .program_variable_size = 256 << 20,
            .printf_buffer_size = BT_PRINTF_BUFFER_SIZE,
            .constant_args = 512,
            .image_args = 128,
            .sampler_args = 128,
            .images =
                {.extent_2d = 32768, .extent_3d = 2048, .layers = 2048, .buffer_pixels = 1 << 27},
        },
};
static unsigned (*domains)[BT_DOMAIN_COUNT];
static unsigned units[BT_MAX_THREADS];

static unsigned domain_of(unsigned unit, cl_device_affinity_domain domain)
{
    return domains[unit][__builtin_ctzll(domain)];
}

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

static unsigned count(void)
{
    return 1;
}

static bool open_device(struct bt_device *device, BT_UNUSED unsigned index)
{
    struct bt_topology topology;
    if (!bt_read_topology(&topology, &description))
        return false;

    struct bt_worker_group *workers =
        bt_worker_group_of_all(topology.processors, topology.worker_count);
    free(topology.processors);
    if (!workers) {
        free(topology.domains);
        return false;
    }

    domains = topology.domains;
    for (unsigned unit = 0; unit < topology.worker_count; unit++)
        units[unit] = unit;
    describe_instruction_set();
    description.clock_mhz = clock_mhz();
    make_uuid();
    device->description = &description;
    device->executor = bt_worker_group_executor(workers);
    device->unit_count = topology.worker_count;
    device->units = units;
    return true;
}

static bool partition(struct bt_device *part)
{
    struct bt_worker_group *workers = bt_worker_group_of(part->units, part->unit_count);
    if (workers)
        part->executor = bt_worker_group_executor(workers);
    return workers != NULL;
}

const struct bt_device_kind bt_cpu_kind = {
    .type = CL_DEVICE_TYPE_CPU,
    .name = "cpu",
    .count = count,
    .open = open_device,
    .allocate = bt_cpu_allocate,
    .free = bt_cpu_free,
    .trim = bt_cpu_trim,
    .partition = partition,
    .domain_of = domain_of,
    .copy = &bt_cpu_copy.base,
    .fill = &bt_cpu_fill.base,
    .call = &bt_cpu_call.base,
    .release = &bt_cpu_release.base,
    .programs = &bt_cpu_program_ops,
    .replays = &bt_cpu_replay_ops,
};
