#include "abi/features.h"

#include <string.h>

#define V1 CL_MAKE_VERSION(1, 0, 0)
#define API_EXTENSION(name) {#name, V1, BT_EXTENSION}
#define LANGUAGE_EXTENSION(name, major)                                                            \
    {#name, CL_MAKE_VERSION(major, 0, 0), BT_EXTENSION | BT_IN_LANGUAGE}
#define FEATURE(name) {"__opencl_c_" #name, CL_MAKE_VERSION(3, 0, 0), BT_IN_LANGUAGE}

const struct bt_feature bt_features[] = {
    API_EXTENSION(cl_khr_icd),
    {"cl_ext_sched", CL_MAKE_VERSION(1, 1, 0), BT_EXTENSION},
    {"cl_intel_unified_shared_memory", CL_MAKE_VERSION(1, 1, 0), BT_EXTENSION},
    {"cl_khr_command_buffer", CL_MAKE_VERSION(0, 9, 8), BT_EXTENSION},
    {"cl_khr_command_buffer_mutable_dispatch", CL_MAKE_VERSION(0, 9, 5), BT_EXTENSION},
    API_EXTENSION(cl_khr_create_command_queue),
    API_EXTENSION(cl_khr_device_uuid),
    API_EXTENSION(cl_khr_expect_assume),
    API_EXTENSION(cl_khr_extended_versioning),
    API_EXTENSION(cl_khr_il_program),
    API_EXTENSION(cl_khr_image2d_from_buffer),
    API_EXTENSION(cl_khr_priority_hints),
    API_EXTENSION(cl_khr_spirv_linkonce_odr),
    API_EXTENSION(cl_khr_spirv_no_integer_wrap_decoration),
    API_EXTENSION(cl_khr_spirv_queries),
    API_EXTENSION(cl_khr_suggested_local_work_size),
    API_EXTENSION(cl_khr_throttle_hints),

    LANGUAGE_EXTENSION(cl_ext_float_atomics, 1),
    LANGUAGE_EXTENSION(cl_intel_required_subgroup_size, 1),
    LANGUAGE_EXTENSION(cl_intel_subgroup_local_block_io, 1),
    LANGUAGE_EXTENSION(cl_intel_subgroups, 1),
    LANGUAGE_EXTENSION(cl_intel_subgroups_char, 1),
    LANGUAGE_EXTENSION(cl_intel_subgroups_long, 1),
    LANGUAGE_EXTENSION(cl_intel_subgroups_short, 1),
    LANGUAGE_EXTENSION(cl_khr_3d_image_writes, 1),
    LANGUAGE_EXTENSION(cl_khr_byte_addressable_store, 1),
    LANGUAGE_EXTENSION(cl_khr_depth_images, 1),
    LANGUAGE_EXTENSION(cl_khr_extended_bit_ops, 1),
    LANGUAGE_EXTENSION(cl_khr_fp16, 1),
    LANGUAGE_EXTENSION(cl_khr_fp64, 1),
    LANGUAGE_EXTENSION(cl_khr_global_int32_base_atomics, 1),
    LANGUAGE_EXTENSION(cl_khr_global_int32_extended_atomics, 1),
    LANGUAGE_EXTENSION(cl_khr_int64_base_atomics, 1),
    LANGUAGE_EXTENSION(cl_khr_int64_extended_atomics, 1),
    LANGUAGE_EXTENSION(cl_khr_integer_dot_product, 2),
    LANGUAGE_EXTENSION(cl_khr_kernel_clock, 1),
    LANGUAGE_EXTENSION(cl_khr_local_int32_base_atomics, 1),
    LANGUAGE_EXTENSION(cl_khr_local_int32_extended_atomics, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_ballot, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_clustered_reduce, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_extended_types, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_non_uniform_arithmetic, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_non_uniform_vote, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_rotate, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_shuffle, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroup_shuffle_relative, 1),
    LANGUAGE_EXTENSION(cl_khr_subgroups, 1),

    FEATURE(3d_image_writes),
    FEATURE(atomic_order_acq_rel),
    FEATURE(atomic_order_seq_cst),
    FEATURE(atomic_scope_all_devices),
    FEATURE(atomic_scope_device),
    FEATURE(ext_fp16_global_atomic_add),
    FEATURE(ext_fp16_global_atomic_load_store),
    FEATURE(ext_fp16_global_atomic_min_max),
    FEATURE(ext_fp16_local_atomic_add),
    FEATURE(ext_fp16_local_atomic_load_store),
    FEATURE(ext_fp16_local_atomic_min_max),
    FEATURE(ext_fp32_global_atomic_add),
    FEATURE(ext_fp32_global_atomic_min_max),
    FEATURE(ext_fp32_local_atomic_add),
    FEATURE(ext_fp32_local_atomic_min_max),
    FEATURE(ext_fp64_global_atomic_add),
    FEATURE(ext_fp64_global_atomic_min_max),
    FEATURE(ext_fp64_local_atomic_add),
    FEATURE(ext_fp64_local_atomic_min_max),
    FEATURE(fp64),
    FEATURE(generic_address_space),
    FEATURE(images),
    FEATURE(int64),
    FEATURE(integer_dot_product_input_4x8bit),
    FEATURE(integer_dot_product_input_4x8bit_packed),
    FEATURE(kernel_clock_scope_device),
    FEATURE(kernel_clock_scope_sub_group),
    FEATURE(kernel_clock_scope_work_group),
    FEATURE(program_scope_global_variables),
    FEATURE(read_write_images),
    FEATURE(subgroups),
    FEATURE(work_group_collective_functions),
};

const size_t bt_feature_count = BT_COUNT(bt_features);
_Static_assert(BT_COUNT(bt_features) <= 128, "each has a bit of a bt_feature_set");

bt_feature_set bt_features_named(const char *const *names)
{
    bt_feature_set set = 0;
    for (; names && *names; names++)
        for (size_t i = 0; i < bt_feature_count; i++)
            set |= (bt_feature_set)(strcmp(*names, bt_features[i].name) == 0) << i;
    return set;
}
