/* Sub-devices: making them, and counting references to them. */
#include "core/partition.h"

struct request {
    struct bt_partition partition;
    const cl_device_partition_property *properties; /* as the sub-devices will report them */
    size_t property_count;
    cl_device_partition_property resolved[3];
};

static cl_int split_equally(const struct bt_device *device, struct request *request)
{
    cl_device_partition_property units = request->properties[1];
    if (units <= 0 || request->properties[2] != 0)
        return CL_INVALID_VALUE;
    if (units > device->unit_count)
        return CL_INVALID_DEVICE_PARTITION_COUNT;

    request->property_count = 3;
    bt_partition_equally(device, units, &request->partition);
    return CL_SUCCESS;
}

static cl_int split_by_counts(const struct bt_device *device, struct request *request)
{
    const cl_device_partition_property *counts = request->properties + 1;
    unsigned part_count = 0, units_left = device->unit_count;
    for (; counts[part_count] != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; part_count++) {
        if (counts[part_count] < 0 || counts[part_count] > units_left)
            return CL_INVALID_DEVICE_PARTITION_COUNT;
        units_left -= counts[part_count];
    }
    if (part_count == 0 || counts[part_count + 1] != 0)
        return CL_INVALID_VALUE;

    request->property_count = part_count + 3;
    bt_partition_by_counts(device, counts, part_count, &request->partition);
    return CL_SUCCESS;
}

static cl_int split_by_domain(const struct bt_device *device, struct request *request)
{
    cl_device_affinity_domain domain = request->properties[1];
    cl_device_affinity_domain supported = bt_partition_domains(device);
    if (!bt_is_power_of_two(domain) || !(domain & supported) || request->properties[2] != 0)
        return CL_INVALID_VALUE;
    if (domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
        domain = supported & -supported; /* the lowest bit is the widest domain */

    request->resolved[0] = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
    request->resolved[1] = domain;
    request->properties = request->resolved;
    request->property_count = 3;
    bt_partition_by_domain(device, domain, &request->partition);
    return CL_SUCCESS;
}

static cl_int split(const struct bt_device *device, struct request *request)
{
    switch (request->properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY: return split_equally(device, request);
    case CL_DEVICE_PARTITION_BY_COUNTS: return split_by_counts(device, request);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: return split_by_domain(device, request);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clCreateSubDevices(cl_device_id in_device,
                                                   const cl_device_partition_property *properties,
                                                   cl_uint num_devices, cl_device_id *out_devices,
                                                   cl_uint *num_devices_ret)
{
    if (!bt_is(in_device, BT_DEVICE))
        return CL_INVALID_DEVICE;
    if (!properties || !in_device->device.kind->partition)
        return CL_INVALID_VALUE;

    struct request request = {.properties = properties};
    cl_int err = split(&in_device->device, &request);
    if (err == CL_SUCCESS && out_devices) {
        if (num_devices < request.partition.part_count)
            return CL_INVALID_VALUE;
        err = bt_partition_device(in_device, &request.partition, request.properties,
                                  request.property_count, out_devices);
    }
    if (err == CL_SUCCESS && num_devices_ret)
        *num_devices_ret = request.partition.part_count;
    return err;
}

CL_API_ENTRY cl_int CL_API_CALL clRetainDevice(cl_device_id device)
{
    if (!bt_is(device, BT_DEVICE))
        return CL_INVALID_DEVICE;
    if (device->parent)
        bt_retain(device);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseDevice(cl_device_id device)
{
    if (!bt_is_releasable(device, BT_DEVICE))
        return CL_INVALID_DEVICE;
    if (device->parent)
        bt_release(device);
    return CL_SUCCESS;
}
