/* cl_khr_command_buffer 0.9.8 and cl_khr_command_buffer_mutable_dispatch 0.9.5, as Baton has them.
 * docs/command-buffers.md is the manual.
 *
 * Both are provisional, and headers such as Debian 12's declare earlier revisions, whose functions
 * have the same names and other parameters. Include this in place of CL/cl_ext.h, or after it. With
 * current headers it adds nothing. With earlier ones, it makes the standard names of types and
 * values mean what they now do. Look the functions up with
 * clGetExtensionFunctionAddressForPlatform, and call them through their `_fn` types: no loader
 * exports them.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef CL_COMMAND_BUFFER_H
#define CL_COMMAND_BUFFER_H

#ifndef CL_ENABLE_BETA_EXTENSIONS
#define CL_ENABLE_BETA_EXTENSIONS
#endif
#include <CL/cl_ext.h>

#ifndef cl_khr_command_buffer_mutable_dispatch
#error "CL/cl_ext.h is older than 2023, or was included without CL_ENABLE_BETA_EXTENSIONS"
#endif

/* The value that came last. */
#ifndef CL_COMMAND_BUFFER_STATE_FINALIZED_KHR

/* ---- Values that are new ---- */

#define CL_COMMAND_BUFFER_STATE_FINALIZED_KHR 2
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#define CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR 0x12A2
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR (1 << 0)

/* ---- Values that have gone, or changed ---- */

#undef CL_COMMAND_BUFFER_STATE_PENDING_KHR
#undef CL_COMMAND_BUFFER_STATE_INVALID_KHR
#undef CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR
#undef CL_STRUCTURE_TYPE_MUTABLE_BASE_CONFIG_KHR
#undef CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR
#define CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR 0

/* ---- Types. A typedef cannot be replaced, so each name becomes a macro for a new one. ---- */

#define cl_command_properties_khr cl_properties
#define cl_command_buffer_update_type_khr cl_uint
#define cl_mutable_dispatch_asserts_khr cl_bitfield

#define cl_mutable_dispatch_config_khr baton_dispatch_config
typedef struct baton_dispatch_config {
    cl_mutable_command_khr command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const cl_mutable_dispatch_arg_khr *arg_list, *arg_svm_list;
    const cl_mutable_dispatch_exec_info_khr *exec_info_list;
    const size_t *global_work_offset, *global_work_size, *local_work_size;
} baton_dispatch_config;

#define clUpdateMutableCommandsKHR_fn baton_update_fn
typedef cl_int(CL_API_CALL *baton_update_fn)(cl_command_buffer_khr buffer, cl_uint count,
                                             const cl_uint *types, const void **configs);

/* Every recording function now takes properties. Its own parameters stand between these. */
#define BATON_BEFORE cl_command_buffer_khr, cl_command_queue, const cl_properties *
#define BATON_AFTER                                                                                \
    cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *, cl_mutable_command_khr *
#define BATON_RECORDS(type, ...) typedef cl_int(CL_API_CALL *type)(BATON_BEFORE, __VA_ARGS__)

#define clCommandBarrierWithWaitListKHR_fn baton_barrier_fn
BATON_RECORDS(baton_barrier_fn, BATON_AFTER);

#define clCommandCopyBufferKHR_fn baton_copy_buffer_fn
BATON_RECORDS(baton_copy_buffer_fn, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
              size_t size, BATON_AFTER);

#define clCommandCopyBufferRectKHR_fn baton_copy_rectangle_fn
BATON_RECORDS(baton_copy_rectangle_fn, cl_mem from, cl_mem to, const size_t *from_origin,
              const size_t *to_origin, const size_t *region, size_t from_row_pitch,
              size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, BATON_AFTER);

#define clCommandCopyBufferToImageKHR_fn baton_copy_to_image_fn
BATON_RECORDS(baton_copy_to_image_fn, cl_mem buffer, cl_mem image, size_t offset,
              const size_t *origin, const size_t *region, BATON_AFTER);

#define clCommandCopyImageKHR_fn baton_copy_image_fn
BATON_RECORDS(baton_copy_image_fn, cl_mem from, cl_mem to, const size_t *from_origin,
              const size_t *to_origin, const size_t *region, BATON_AFTER);

#define clCommandCopyImageToBufferKHR_fn baton_copy_from_image_fn
BATON_RECORDS(baton_copy_from_image_fn, cl_mem image, cl_mem buffer, const size_t *origin,
              const size_t *region, size_t offset, BATON_AFTER);

#define clCommandFillBufferKHR_fn baton_fill_buffer_fn
BATON_RECORDS(baton_fill_buffer_fn, cl_mem buffer, const void *pattern, size_t pattern_size,
              size_t offset, size_t size, BATON_AFTER);

#define clCommandFillImageKHR_fn baton_fill_image_fn
BATON_RECORDS(baton_fill_image_fn, cl_mem image, const void *colour, const size_t *origin,
              const size_t *region, BATON_AFTER);

#define clCommandSVMMemcpyKHR_fn baton_copy_svm_fn
BATON_RECORDS(baton_copy_svm_fn, void *to, const void *from, size_t size, BATON_AFTER);

#define clCommandSVMMemFillKHR_fn baton_fill_svm_fn
BATON_RECORDS(baton_fill_svm_fn, void *to, const void *pattern, size_t pattern_size, size_t size,
              BATON_AFTER);

#undef BATON_BEFORE
#undef BATON_AFTER
#undef BATON_RECORDS

#endif
#endif
