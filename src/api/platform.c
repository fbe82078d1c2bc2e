/* The platform, and finding its devices. */
#include "api/features.h"
#include "core/device.h"

/* Where no platform is named, there is only one to mean. */
static bool is_platform(cl_platform_id platform)
{
    return !platform || platform == &bt_platform;
}

CL_API_ENTRY cl_int CL_API_CALL clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms,
                                                 cl_uint *num_platforms)
{
    if (platforms ? num_entries == 0 : !num_platforms)
        return CL_INVALID_VALUE;

    if (platforms)
        platforms[0] = &bt_platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

/* The platform lists what all of its devices have. */
static bt_feature_set absent_from_any(void)
{
    bt_feature_set absent = 0;
    for (const struct bt_device_kind *const *kind = bt_device_kinds; *kind; kind++)
        if ((*kind)->absent_features && (*kind)->count() > 0)
            absent |= bt_features_named((*kind)->absent_features);
    return absent;
}

static cl_int platform_info(cl_platform_info name, const struct bt_reply *r)
{
    switch (name) {
    case CL_PLATFORM_NAME: return bt_reply_string(r, "Baton");
    case CL_PLATFORM_VENDOR: return bt_reply_string(r, "The Baton project");
    case CL_PLATFORM_PROFILE: return bt_reply_string(r, "FULL_PROFILE");
    case CL_PLATFORM_VERSION: return bt_reply_string(r, BT_OPENCL_VERSION_TEXT);
    case CL_PLATFORM_NUMERIC_VERSION: return BT_REPLY(r, cl_version, BT_OPENCL_VERSION);
    case CL_PLATFORM_EXTENSIONS: return bt_reply_extension_names(r, absent_from_any());
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return bt_reply_extensions(r, absent_from_any());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return BT_REPLY(r, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return bt_reply_string(r, "BATON");
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform,
                                                  cl_platform_info param_name,
                                                  size_t param_value_size, void *param_value,
                                                  size_t *param_value_size_ret)
{
    if (!is_platform(platform))
        return CL_INVALID_PLATFORM;
    return platform_info(param_name,
                         &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}

/* As it starts, ocl-icd counts GPUs, CPUs and all devices, to sort the platforms. That must not
 * start a GPU's driver for a program that never asks for one. */
static bool may_be_loader(cl_device_type types, const cl_device_id *devices)
{
    static const cl_device_type asked[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU,
                                           CL_DEVICE_TYPE_ALL};
    static atomic_uint next;
    unsigned call = next;
    bool matches = call < BT_COUNT(asked) && !devices && types == asked[call];
    next = matches ? call + 1 : BT_COUNT(asked);
    return matches;
}

/* Under another loader, it is the application that gets the estimate of GPUs. If some prove
 * unusable, and it does not count again, the last of the others takes their places. */
static void keep_estimate(const struct bt_device_search *search, cl_uint count)
{
    static atomic_uint estimate;
    cl_uint promised = atomic_exchange(&estimate, search->may_estimate ? count : 0);
    for (cl_uint i = count; i < BT_MIN(promised, search->capacity) && !search->counts_all; i++)
        search->devices[i] = search->devices[count - 1];
}

CL_API_ENTRY cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type,
                                               cl_uint num_entries, cl_device_id *devices,
                                               cl_uint *num_devices)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;

    if (!is_platform(platform))
        return CL_INVALID_PLATFORM;
    /* Bindings without unsigned types, such as Java's, extend the sign of CL_DEVICE_TYPE_ALL. */
    bool is_all = (cl_uint)device_type == CL_DEVICE_TYPE_ALL;
    if (!is_all && (device_type == 0 || device_type & ~known))
        return CL_INVALID_DEVICE_TYPE;
    if (devices ? num_entries == 0 : !num_devices)
        return CL_INVALID_VALUE;

    struct bt_device_search search = {.types = device_type,
                                      .capacity = devices ? num_entries : 0,
                                      .devices = devices,
                                      .counts_all = num_devices,
                                      .may_estimate = may_be_loader(device_type, devices)};
    cl_uint count = 0;
    cl_int err = bt_find_devices(&search, &count);
    if (num_devices)
        *num_devices = count;
    if (device_type == CL_DEVICE_TYPE_GPU && err == CL_SUCCESS)
        keep_estimate(&search, count);
    return err;
}

/* The compiler is a process of its own, which leaves by itself when it is idle. */

CL_API_ENTRY cl_int CL_API_CALL clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &bt_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

CL_API_ENTRY cl_int CL_API_CALL clUnloadCompiler(void)
{
    return CL_SUCCESS;
}
