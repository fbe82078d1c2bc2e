#include "core/partition.h"

void bt_partition_equally(const struct bt_device *device, size_t units_in_part,
                          struct bt_partition *partition)
{
    partition->part_count = device->unit_count / units_in_part;
    for (unsigned unit = 0; unit < device->unit_count; unit++) {
        unsigned part = unit / units_in_part;
        partition->part_of[unit] = part < partition->part_count ? part : BT_NO_PART;
    }
}

void bt_partition_by_counts(const struct bt_device *device,
                            const cl_device_partition_property *counts, unsigned part_count,
                            struct bt_partition *partition)
{
    partition->part_count = part_count;
    unsigned unit = 0;
    for (unsigned part = 0; part < part_count; part++) {
        for (cl_device_partition_property i = 0; i < counts[part]; i++)
            partition->part_of[unit++] = part;
    }
    while (unit < device->unit_count)
        partition->part_of[unit++] = BT_NO_PART;
}

void bt_partition_by_domain(const struct bt_device *device, cl_device_affinity_domain domain,
                            struct bt_partition *partition)
{
    unsigned labels[BT_MAX_THREADS];
    partition->part_count = 0;
    for (unsigned unit = 0; unit < device->unit_count; unit++) {
        unsigned label = device->kind->domain_of(device->units[unit], domain);
        unsigned part = 0;
        while (part < partition->part_count && labels[part] != label)
            part++;
        if (part == partition->part_count)
            labels[partition->part_count++] = label;
        partition->part_of[unit] = part;
    }
}

cl_device_affinity_domain bt_partition_domains(const struct bt_device *device)
{
    if (!device->kind->partition)
        return 0;
    cl_device_affinity_domain domains = 0;
    for (cl_device_affinity_domain domain = CL_DEVICE_AFFINITY_DOMAIN_NUMA;
         domain <= CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE; domain <<= 1) {
        struct bt_partition partition;
        bt_partition_by_domain(device, domain, &partition);
        if (partition.part_count > 1)
            domains |= domain | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    }
    return domains;
}

cl_int bt_partition_device(cl_device_id parent, const struct bt_partition *partition,
                           const cl_device_partition_property *properties, size_t property_count,
                           cl_device_id *devices)
{
    for (unsigned part = 0; part < partition->part_count; part++) {
        unsigned units[BT_MAX_THREADS];
        unsigned unit_count = 0;
        for (unsigned unit = 0; unit < parent->device.unit_count; unit++) {
            if (partition->part_of[unit] == part)
                units[unit_count++] = parent->device.units[unit];
        }

        devices[part] = bt_sub_device_new(parent, units, unit_count, properties, property_count);
        if (!devices[part]) {
            while (part-- > 0)
                bt_release(devices[part]);
            return CL_OUT_OF_HOST_MEMORY;
        }
    }
    return CL_SUCCESS;
}
