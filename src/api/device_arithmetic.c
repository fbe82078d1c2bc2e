/* Device queries about the arithmetic, the atomics and the clocks of kernels. */
#include "api/device_info.h"
#include "util/cl_arithmetic.h"

cl_int bt_arithmetic_info(cl_device_id device, cl_device_info name, const struct bt_reply *r)
{
    const struct bt_device_description *about = device->device.description;
    const cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                     CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
    const cl_device_fp_config single =
        ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | (about->fused_multiply_add ? CL_FP_FMA : 0);
    static const cl_device_integer_dot_product_acceleration_properties_khr unaccelerated;
    const cl_device_atomic_capabilities atomics =
        CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
        CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    const cl_device_fp_atomic_capabilities_ext real_atomics =
        CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |
        CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |
        CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;

    switch (name) {
    case CL_DEVICE_SINGLE_FP_CONFIG: return BT_REPLY(r, cl_device_fp_config, single);
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG: return BT_REPLY(r, cl_device_fp_config, ieee | CL_FP_FMA);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
        return BT_REPLY(r, cl_uint, BT_MIN(about->vector_bytes, 16));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
        return BT_REPLY(r, cl_uint, BT_MIN(about->vector_bytes / 2, 16));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return BT_REPLY(r, cl_uint, about->vector_bytes / 4);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return BT_REPLY(r, cl_uint, about->vector_bytes / 8);

    /* The compiler fills the vectors with work-items, so kernels need not. */
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return BT_REPLY(r, cl_uint, 1);

    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
        return BT_REPLY(r, cl_device_atomic_capabilities, atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return BT_REPLY(r, cl_device_atomic_capabilities,
                        atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:
    case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
    case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
        return BT_REPLY(r, cl_device_fp_atomic_capabilities_ext, real_atomics);
    case CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
        return BT_REPLY(r, cl_device_kernel_clock_capabilities_khr,
                        CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR |
                            CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
                            CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
        return BT_REPLY(r, cl_device_integer_dot_product_capabilities_khr,
                        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        return bt_reply_bytes(r, &unaccelerated, sizeof unaccelerated);
    default: return BT_UNANSWERED;
    }
}
