/* cl_khr_command_buffer_mutable_dispatch: updating recorded kernels, and asking about them. */
#include "api/command_buffer.h"
#include "api/recordable.h"
#include "api/reply.h"
#include "core/program/launch.h"

#include <stdlib.h>

static cl_int check_config(cl_command_buffer_khr buffer, cl_command_buffer_update_type_khr type,
                           const cl_mutable_dispatch_config_khr *config)
{
    cl_context context = buffer->queue->context;
    if (type != CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR || !config)
        return bt_fail(context, CL_INVALID_VALUE, "an update is NULL, or of an unknown type");
    cl_mutable_command_khr command = config->command;
    if (!bt_is(command, BT_MUTABLE_COMMAND) || command->buffer != buffer)
        return bt_fail(context, CL_INVALID_MUTABLE_COMMAND_KHR,
                       "%p is not a command of this buffer", (void *)command);
    if (!config->num_args != !config->arg_list || !config->num_svm_args != !config->arg_svm_list ||
        !config->num_exec_infos != !config->exec_info_list)
        return bt_fail(context, CL_INVALID_VALUE, "an update's list and its length disagree");

    cl_mutable_dispatch_fields_khr changed =
        (config->global_work_offset ? CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR : 0) |
        (config->global_work_size ? CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR : 0) |
        (config->local_work_size ? CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR : 0) |
        (config->num_args || config->num_svm_args ? CL_MUTABLE_DISPATCH_ARGUMENTS_KHR : 0) |
        (config->num_exec_infos ? CL_MUTABLE_DISPATCH_EXEC_INFO_KHR : 0);
    if (changed & ~command->updatable)
        return bt_fail(context, CL_INVALID_OPERATION, "fields 0x%lx were not recorded as updatable",
                       changed & ~command->updatable);
    if (config->work_dim && config->work_dim != command->launch.range.dimensions)
        return bt_fail(context, CL_INVALID_OPERATION, "an update cannot change the dimensions");
    return CL_SUCCESS;
}

static cl_int set_arguments(cl_kernel kernel, const cl_mutable_dispatch_config_khr *config)
{
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < config->num_args && err == CL_SUCCESS; i++) {
        const cl_mutable_dispatch_arg_khr *arg = &config->arg_list[i];
        err = clSetKernelArg(kernel, arg->arg_index, arg->arg_size, arg->arg_value);
    }
    for (cl_uint i = 0; i < config->num_svm_args && err == CL_SUCCESS; i++) {
        const cl_mutable_dispatch_arg_khr *arg = &config->arg_svm_list[i];
        err = clSetKernelArgSVMPointer(kernel, arg->arg_index, arg->arg_value);
    }
    for (cl_uint i = 0; i < config->num_exec_infos && err == CL_SUCCESS; i++) {
        const cl_mutable_dispatch_exec_info_khr *info = &config->exec_info_list[i];
        err = clSetKernelExecInfo(kernel, info->param_name, info->param_value_size,
                                  info->param_value);
    }
    return err;
}

static bool has_short_groups(const struct bt_launch_setup *setup)
{
    bool is_short = false;
    for (int i = 0; i < 3; i++)
        is_short |= setup->range.global_size[i] % setup->range.local_size[i] != 0;
    return is_short;
}

static cl_int set_range(struct bt_launch_version *version,
                        const cl_mutable_dispatch_config_khr *config)
{
    cl_command_queue queue = version->command->buffer->queue;
    const struct bt_launch_setup *old = &version->command->launch;
    const uint32_t *size = old->range.local_size;
    const size_t *old_local_size = (size_t[]){size[0], size[1], size[2]};
    struct bt_given_range given = {
        old->range.dimensions, config->global_work_offset ?: old->range.offset,
        config->global_work_size ?: old->range.global_size,
        config->local_work_size ?: (old->has_local_size ? old_local_size : NULL)};

    struct bt_launch_setup *setup = &version->setup;
    setup->has_local_size = given.local_size;
    cl_int err = bt_check_launch(queue, setup->kernel, &given, true, &setup->range);
    bool are_comparable =
        old->has_local_size && !bt_is_empty_range(&old->range) && !bt_is_empty_range(&setup->range);
    if (err == CL_SUCCESS && are_comparable && has_short_groups(old) != has_short_groups(setup))
        return bt_fail(queue->context, CL_INVALID_OPERATION,
                       "an update cannot change whether the work-groups are uniform");
    return err;
}

/* After CL_SUCCESS, `*version` is what the command was before. */
static cl_int apply(const cl_mutable_dispatch_config_khr *config, struct bt_launch_version *version)
{
    cl_int err = bt_launch_version_fork(config->command, version);
    if (err == CL_SUCCESS)
        err = set_arguments(version->setup.kernel, config);
    if (err == CL_SUCCESS)
        err = set_range(version, config);
    if (err == CL_SUCCESS)
        err = bt_launch_version_build(version);
    if (err == CL_SUCCESS)
        bt_launch_version_swap(version);
    else
        bt_launch_version_release(version);
    return err;
}

/* Under the buffer's lock. After an error, it undoes the updates that it has made. */
static cl_int apply_all(cl_command_buffer_khr buffer, cl_uint count,
                        const cl_command_buffer_update_type_khr *types, const void **configs)
{
    cl_context context = buffer->queue->context;
    if (!buffer->state || !(buffer->flags & CL_COMMAND_BUFFER_MUTABLE_KHR))
        return bt_fail(context, CL_INVALID_OPERATION, "the command buffer is not %s",
                       buffer->state ? "mutable" : "finalised");
    if (!count != !types || !count != !configs)
        return bt_fail(context, CL_INVALID_VALUE, "the lists of updates and their length disagree");
    struct bt_launch_version *replaced = calloc((size_t)count + 1, sizeof *replaced);
    if (!replaced)
        return CL_OUT_OF_HOST_MEMORY;

    cl_int err = CL_SUCCESS;
    cl_uint done = 0;
    while (done < count && (err = check_config(buffer, types[done], configs[done])) == CL_SUCCESS &&
           (err = apply(configs[done], &replaced[done])) == CL_SUCCESS)
        done++;
    while (done-- > 0) {
        if (err != CL_SUCCESS)
            bt_launch_version_swap(&replaced[done]);
        bt_launch_version_release(&replaced[done]);
    }
    free(replaced);
    return err;
}

static cl_int CL_API_CALL update(cl_command_buffer_khr buffer, cl_uint count,
                                 const cl_command_buffer_update_type_khr *types,
                                 const void **configs)
{
    if (!bt_is(buffer, BT_COMMAND_BUFFER))
        return CL_INVALID_COMMAND_BUFFER_KHR;

    pthread_mutex_lock(&buffer->lock);
    cl_int err = apply_all(buffer, count, types, configs);
    pthread_mutex_unlock(&buffer->lock);
    return err;
}

/* ---- Queries. Only kernels have handles. ---- */

static cl_int command_info(cl_mutable_command_khr command, cl_mutable_command_info_khr name,
                           const struct bt_reply *r)
{
    const struct bt_property_list *list = &command->properties;
    const struct bt_range *range = &command->launch.range;
    size_t bytes = range->dimensions * sizeof(size_t), local_size[3] = {0};
    for (int i = 0; i < 3 && command->launch.has_local_size; i++)
        local_size[i] = range->local_size[i];

    switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
        return BT_REPLY(r, cl_command_queue, command->buffer->queue);
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
        return BT_REPLY(r, cl_command_buffer_khr, command->buffer);
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
        return BT_REPLY(r, cl_command_type, CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
        return bt_reply_bytes(r, list->entries, list->length * sizeof *list->entries);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return BT_REPLY(r, cl_kernel, command->original);
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return BT_REPLY(r, cl_uint, range->dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return bt_reply_bytes(r, range->offset, bytes);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR:
        return bt_reply_bytes(r, range->global_size, bytes);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return bt_reply_bytes(r, local_size, bytes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL get_info(cl_mutable_command_khr command, cl_mutable_command_info_khr name,
                                   size_t size, void *value, size_t *size_ret)
{
    if (!bt_is(command, BT_MUTABLE_COMMAND))
        return CL_INVALID_MUTABLE_COMMAND_KHR;

    pthread_mutex_lock(&command->buffer->lock);
    cl_int err = command_info(command, name, &(struct bt_reply){size, value, size_ret});
    pthread_mutex_unlock(&command->buffer->lock);
    return err;
}

const struct bt_named_function bt_mutable_dispatch_functions[] = {
    BT_NAMED(clUpdateMutableCommandsKHR, update),
    BT_NAMED(clGetMutableCommandInfoKHR, get_info),
    {0},
};
