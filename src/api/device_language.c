/* Device queries about the languages that programs may be in. */
#include "api/device_info.h"
#include "api/features.h"

cl_int bt_language_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    static const cl_name_version versions[] = {
        {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
        {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
        {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
        {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
    };

    switch (name) {
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return BT_REPLY(r, cl_bool, CL_TRUE);
    case CL_DEVICE_OPENCL_C_VERSION: return bt_reply_string(r, "OpenCL C 1.2 Baton");
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
        return BT_REPLY(r, cl_version, CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return bt_reply_bytes(r, versions, sizeof versions);
    case CL_DEVICE_OPENCL_C_FEATURES: return bt_reply_language_features(r, bt_absent_features(device));
    case CL_DEVICE_IL_VERSION: return bt_reply_string(r, "");
    case CL_DEVICE_ILS_WITH_VERSION: return bt_reply_bytes(r, NULL, 0);
    default: return BT_UNANSWERED;
    }
}
