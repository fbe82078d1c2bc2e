/* Device queries about the languages that programs may be in. */
#include "abi/spirv.h"
#include "api/device_info.h"
#include "api/features.h"

/* Of OpenCL 3.1 and cl_khr_spirv_queries, which Debian's headers lack. */
enum { SPIRV_INSTRUCTION_SETS = 0x12B9, SPIRV_EXTENSIONS, SPIRV_CAPABILITIES };

static cl_int reply_il_names(const struct bt_reply *r)
{
    struct bt_buffer names = {0};
    for (unsigned minor = 0; minor <= BT_SPIRV_LAST_MINOR; minor++)
        bt_buffer_printf(&names, "%sSPIR-V_1.%u", minor ? " " : "", minor);
    bt_buffer_append(&names, "", 1);
    return bt_reply_and_free(r, &names);
}

static cl_int reply_il_versions(const struct bt_reply *r)
{
    cl_name_version versions[BT_SPIRV_LAST_MINOR + 1];
    for (unsigned minor = 0; minor < BT_COUNT(versions); minor++)
        versions[minor] = (cl_name_version){CL_MAKE_VERSION(1, minor, 0), "SPIR-V"};
    return bt_reply_bytes(r, versions, sizeof versions);
}

cl_int bt_language_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    static const cl_name_version versions[] = {
        {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"}, {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
        {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"}, {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
        {CL_MAKE_VERSION(3, 1, 0), "OpenCL C"},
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
    case CL_DEVICE_OPENCL_C_FEATURES:
        return bt_reply_language_features(r, bt_absent_features(device));
    case CL_DEVICE_IL_VERSION: return reply_il_names(r);
    case CL_DEVICE_ILS_WITH_VERSION: return reply_il_versions(r);
    case SPIRV_INSTRUCTION_SETS:
        return bt_reply_bytes(r, bt_spirv_instruction_sets,
                              bt_spirv_instruction_set_count * sizeof(char *));
    case SPIRV_EXTENSIONS:
        return bt_reply_bytes(r, bt_spirv_extensions, bt_spirv_extension_count * sizeof(char *));
    case SPIRV_CAPABILITIES:
        return bt_reply_bytes(r, bt_spirv_capabilities,
                              bt_spirv_capability_count * sizeof(uint32_t));
    default: return BT_UNANSWERED;
    }
}
