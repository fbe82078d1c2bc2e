/* Device queries, a function for each topic, and the timers. */
#include "abi/kernel.h"
#include "api/device_info.h"
#include "api/features.h"
#include "core/partition.h"
#include "os/clock.h"

#include <limits.h>

static cl_int identity_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    const struct bt_device_description *about = device->device.description;
    static const cl_uchar driver_uuid[CL_UUID_SIZE_KHR] = "Baton " BATON_VERSION;

    switch (name) {
    case CL_DEVICE_TYPE: return BT_REPLY(r, cl_device_type, device->device.kind->type);
    case CL_DEVICE_NAME: return bt_reply_string(r, about->name);
    case CL_DEVICE_VENDOR: return bt_reply_string(r, about->vendor);
    case CL_DEVICE_VENDOR_ID: return BT_REPLY(r, cl_uint, about->vendor_id);
    case CL_DEVICE_PLATFORM: return BT_REPLY(r, cl_platform_id, &bt_platform);
    case CL_DEVICE_PROFILE: return bt_reply_string(r, "FULL_PROFILE");
    case CL_DEVICE_VERSION: return bt_reply_string(r, BT_OPENCL_VERSION_TEXT);
    case CL_DEVICE_NUMERIC_VERSION: return BT_REPLY(r, cl_version, BT_OPENCL_VERSION);
    case CL_DRIVER_VERSION: return bt_reply_string(r, BATON_VERSION);
    case CL_DEVICE_EXTENSIONS: return bt_reply_extension_names(r, bt_absent_features(device));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return bt_reply_extensions(r, bt_absent_features(device));
    case CL_DEVICE_AVAILABLE: return BT_REPLY(r, cl_bool, !bt_failure_of(device));
    case CL_DEVICE_UUID_KHR: return bt_reply_bytes(r, about->uuid, sizeof about->uuid);
    case CL_DRIVER_UUID_KHR: return bt_reply_bytes(r, driver_uuid, sizeof driver_uuid);
    case CL_DEVICE_LUID_VALID_KHR: return BT_REPLY(r, cl_bool, CL_FALSE);
    case CL_DEVICE_LUID_KHR:
        return bt_reply_bytes(r, (cl_uchar[CL_LUID_SIZE_KHR]){0}, CL_LUID_SIZE_KHR);
    case CL_DEVICE_NODE_MASK_KHR: return BT_REPLY(r, cl_uint, 0);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: /* none: Baton is not certified */
        return bt_reply_string(r, "v0000-01-01-00");
    default: return BT_UNANSWERED;
    }
}

static cl_int reply_sub_group_sizes(const struct bt_limits *limits, const struct bt_reply *r)
{
    size_t sizes[CHAR_BIT * sizeof(size_t)], count = 0;
    for (size_t size = limits->min_sub_group_size; size <= limits->max_sub_group_size; size *= 2)
        sizes[count++] = size;
    return bt_reply_bytes(r, sizes, count * sizeof *sizes);
}

static cl_int execution_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    const struct bt_limits *limits = bt_limits_of(device);
    const size_t group_sizes[] = {limits->group_size, limits->group_size, limits->group_depth};
    const cl_command_queue_properties queue_properties =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS: return BT_REPLY(r, cl_uint, device->device.unit_count);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return BT_REPLY(r, cl_uint, device->device.description->clock_mhz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return BT_REPLY(r, cl_uint, BT_COUNT(group_sizes));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return bt_reply_bytes(r, group_sizes, sizeof group_sizes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return BT_REPLY(r, size_t, limits->group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return BT_REPLY(r, size_t, limits->sub_group_size);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return BT_REPLY(r, cl_uint, limits->group_size / limits->min_sub_group_size);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return reply_sub_group_sizes(limits, r);
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return BT_REPLY(r, cl_bool, CL_TRUE);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return BT_REPLY(r, cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return BT_REPLY(r, size_t, limits->parameter_size);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return BT_REPLY(r, size_t, limits->printf_buffer_size);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return BT_REPLY(r, size_t, 1);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
        return BT_REPLY(r, cl_command_queue_properties, queue_properties);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return BT_REPLY(r, cl_device_exec_capabilities, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return BT_REPLY(r, cl_bool, CL_TRUE);
    default: return BT_UNANSWERED;
    }
}

static cl_int memory_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    const struct bt_device_description *about = device->device.description;
    const struct bt_limits *limits = &about->limits;

    switch (name) {
    case CL_DEVICE_ADDRESS_BITS: return BT_REPLY(r, cl_uint, 64);
    case CL_DEVICE_ENDIAN_LITTLE: return BT_REPLY(r, cl_bool, CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return BT_REPLY(r, cl_bool, !device->device.kind->has_own_memory);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return BT_REPLY(r, cl_bool, CL_FALSE);
    case CL_DEVICE_SVM_CAPABILITIES: return BT_REPLY(r, cl_device_svm_capabilities, about->svm);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return BT_REPLY(r, cl_ulong, limits->memory_size);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return BT_REPLY(r, cl_ulong, limits->max_allocation);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return BT_REPLY(r, cl_uint, 8 * BT_MAX_ALIGNMENT);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return BT_REPLY(r, cl_uint, BT_MAX_ALIGNMENT);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
        return BT_REPLY(r, cl_device_mem_cache_type, CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return BT_REPLY(r, cl_ulong, about->cache_size);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return BT_REPLY(r, cl_uint, about->cache_line);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return BT_REPLY(r, cl_ulong, limits->constant_buffer_size);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return BT_REPLY(r, cl_uint, limits->constant_args);
    case CL_DEVICE_LOCAL_MEM_TYPE:
        return BT_REPLY(r, cl_device_local_mem_type, about->local_memory_type);
    case CL_DEVICE_LOCAL_MEM_SIZE: return BT_REPLY(r, cl_ulong, limits->local_memory_size);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
        return BT_REPLY(r, size_t, limits->program_variable_size);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
        return BT_REPLY(r, cl_uint, about->cache_line);
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return BT_REPLY(r, cl_uint, 0);
    default: return BT_UNANSWERED;
    }
}

static cl_int image_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    const struct bt_limits *limits = bt_limits_of(device);
    switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT: return BT_REPLY(r, cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return BT_REPLY(r, cl_uint, limits->image_args);
    case CL_DEVICE_MAX_SAMPLERS: return BT_REPLY(r, cl_uint, limits->sampler_args);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return BT_REPLY(r, size_t, limits->images.extent_2d);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return BT_REPLY(r, size_t, limits->images.extent_3d);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return BT_REPLY(r, size_t, limits->images.layers);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return BT_REPLY(r, size_t, limits->images.buffer_pixels);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return BT_REPLY(r, cl_uint, 1);
    default: return BT_UNANSWERED;
    }
}

static cl_uint max_parts(const struct bt_device *device)
{
    return device->kind->partition && device->unit_count > 1 ? device->unit_count : 0;
}

static cl_int reply_partition_schemes(const struct bt_device *device, const struct bt_reply *r)
{
    static const cl_device_partition_property schemes[] = {CL_DEVICE_PARTITION_EQUALLY,
                                                           CL_DEVICE_PARTITION_BY_COUNTS,
                                                           CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN};

    if (max_parts(device) == 0)
        return BT_REPLY(r, cl_device_partition_property, 0);
    return bt_reply_bytes(r, schemes, (bt_partition_domains(device) ? 3 : 2) * sizeof *schemes);
}

static cl_int partition_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    switch (name) {
    case CL_DEVICE_PARENT_DEVICE: return BT_REPLY(r, cl_device_id, device->parent);
    case CL_DEVICE_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, device->object.references);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return BT_REPLY(r, cl_uint, max_parts(&device->device));
    case CL_DEVICE_PARTITION_PROPERTIES: return reply_partition_schemes(&device->device, r);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return BT_REPLY(r, cl_device_affinity_domain, bt_partition_domains(&device->device));
    case CL_DEVICE_PARTITION_TYPE:
        return bt_reply_bytes(r, device->partition,
                              device->partition_length * sizeof *device->partition);
    default: return BT_UNANSWERED;
    }
}

static cl_int absent_feature_info(BT_UNUSED cl_device_id device, cl_device_info name,
                                  const struct bt_reply *r)
{
    switch (name) {
    case CL_DEVICE_PIPE_SUPPORT: return BT_REPLY(r, cl_bool, CL_FALSE);
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return BT_REPLY(r, cl_uint, 0);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: return BT_REPLY(r, cl_bitfield, 0);
    case CL_DEVICE_BUILT_IN_KERNELS: return bt_reply_string(r, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return bt_reply_bytes(r, NULL, 0);
    default: return BT_UNANSWERED;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetDeviceInfo(cl_device_id device, cl_device_info param_name,
                                                size_t param_value_size, void *param_value,
                                                size_t *param_value_size_ret)
{
    static cl_int (*const topics[])(cl_device_id, cl_device_info, const struct bt_reply *) = {
        identity_info,          execution_info,        memory_info, bt_arithmetic_info,
        partition_info,         bt_language_info,      image_info,  absent_feature_info,
        bt_unified_memory_info, bt_command_buffer_info};

    if (!bt_is(device, BT_DEVICE))
        return CL_INVALID_DEVICE;

    struct bt_reply reply = {param_value_size, param_value, param_value_size_ret};
    for (size_t i = 0; i < BT_COUNT(topics); i++) {
        cl_int err = topics[i](device, param_name, &reply);
        if (err != BT_UNANSWERED)
            return err;
    }
    return CL_INVALID_VALUE;
}

CL_API_ENTRY cl_int CL_API_CALL clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    return clGetDeviceAndHostTimer(device, host_timestamp, host_timestamp);
}

CL_API_ENTRY cl_int CL_API_CALL clGetDeviceAndHostTimer(cl_device_id device,
                                                        cl_ulong *device_timestamp,
                                                        cl_ulong *host_timestamp)
{
    if (!bt_is(device, BT_DEVICE))
        return CL_INVALID_DEVICE;
    if (!device_timestamp || !host_timestamp)
        return CL_INVALID_VALUE;

    *host_timestamp = bt_now();
    *device_timestamp = *host_timestamp;
    return CL_SUCCESS;
}
