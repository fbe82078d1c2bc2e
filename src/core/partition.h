/* The ways of splitting a device's compute units among sub-devices. */
#pragma once

#include "core/device.h"
#include "util/settings.h"

enum { BT_NO_PART = UINT16_MAX };

struct bt_partition {
    unsigned part_count;
    uint16_t part_of[BT_MAX_THREADS]; /* for each of the device's units, in order */
};

void bt_partition_equally(const struct bt_device *device, size_t units_in_part,
                          struct bt_partition *partition);

/* The counts are positive, and add up to no more than the device has. */
void bt_partition_by_counts(const struct bt_device *device,
                            const cl_device_partition_property *counts, unsigned part_count,
                            struct bt_partition *partition);

void bt_partition_by_domain(const struct bt_device *device, cl_device_affinity_domain domain,
                            struct bt_partition *partition);

/* The affinity domains that split the device in two or more. */
cl_device_affinity_domain bt_partition_domains(const struct bt_device *device);

/* Makes a sub-device of each part, or none. `properties` is what they will say made them. */
cl_int bt_partition_device(cl_device_id parent, const struct bt_partition *partition,
                           const cl_device_partition_property *properties, size_t property_count,
                           cl_device_id *devices);
