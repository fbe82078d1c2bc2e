/* Asking about kernels: their arguments, work-groups and sub-groups. */
#include "api/reply.h"
#include "core/program/kernel.h"

#include <CL/cl_ext.h>
#include <string.h>

CL_API_ENTRY cl_int CL_API_CALL clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name,
                                                size_t param_value_size, void *param_value,
                                                size_t *param_value_size_ret)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;

    const struct bt_reply *r =
        &(struct bt_reply){param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_FUNCTION_NAME: return bt_reply_string(r, kernel->info->name);
    case CL_KERNEL_NUM_ARGS: return BT_REPLY(r, cl_uint, kernel->info->arg_count);
    case CL_KERNEL_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT: return BT_REPLY(r, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM: return BT_REPLY(r, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return bt_reply_string(r, kernel->info->attributes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(enum bt_arg_kind kind)
{
    switch (kind) {
    case BT_ARG_GLOBAL:
    case BT_ARG_IMAGE: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case BT_ARG_CONSTANT: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case BT_ARG_LOCAL: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx,
                                                   cl_kernel_arg_info param_name,
                                                   size_t param_value_size, void *param_value,
                                                   size_t *param_value_size_ret)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;
    if (arg_indx >= kernel->info->arg_count)
        return CL_INVALID_ARG_INDEX;

    const struct bt_arg_info *arg = &kernel->info->args[arg_indx];
    const struct bt_reply *r =
        &(struct bt_reply){param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return BT_REPLY(r, cl_kernel_arg_address_qualifier, address_qualifier(arg->kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return BT_REPLY(r, cl_kernel_arg_access_qualifier, arg->access);
    case CL_KERNEL_ARG_TYPE_NAME: return bt_reply_string(r, arg->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return BT_REPLY(r, cl_kernel_arg_type_qualifier, arg->qualifiers);
    case CL_KERNEL_ARG_NAME: return bt_reply_string(r, arg->name);
    default: return CL_INVALID_VALUE;
    }
}

/* `device` may be NULL where the kernel has only one. */
static cl_int find_routine(cl_kernel kernel, cl_device_id device, const struct bt_routine **routine)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;
    if (!device && kernel->program->target_count == 1)
        device = kernel->program->targets[0].device;
    const struct bt_device_kernel *on_device =
        bt_is(device, BT_DEVICE) ? bt_kernel_on(kernel, device) : NULL;
    *routine = on_device ? on_device->routine : NULL;
    return *routine ? CL_SUCCESS : CL_INVALID_DEVICE;
}

static const struct bt_limits *limits_of(const struct bt_routine *routine)
{
    return &routine->executable->device->description->limits;
}

static size_t max_group_size(const struct bt_routine *routine)
{
    size_t size = 1, limit = limits_of(routine)->group_size;
    for (int i = 0; i < 3; i++)
        size *= BT_MIN(routine->info->required_size[i], limit);
    return size && size < limit ? size : limit;
}

static size_t sub_group_size(const struct bt_routine *routine)
{
    size_t required = routine->info->required_sub_group_size;
    return required ? required : limits_of(routine)->sub_group_size;
}

CL_API_ENTRY cl_int CL_API_CALL clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                                         cl_kernel_work_group_info param_name,
                                                         size_t param_value_size, void *param_value,
                                                         size_t *param_value_size_ret)
{
    const struct bt_routine *routine;
    cl_int err = find_routine(kernel, device, &routine);
    if (err != CL_SUCCESS)
        return err;

    const struct bt_kernel_info *info = routine->info;
    const struct bt_reply *r =
        &(struct bt_reply){param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return BT_REPLY(r, size_t, max_group_size(routine));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return bt_reply_bytes(r, info->required_size, sizeof(size_t[3]));
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return BT_REPLY(r, cl_ulong, bt_kernel_local_bytes(kernel, routine));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return BT_REPLY(r, size_t, sub_group_size(routine));
    /* Code is generated later, and any private variable may then be spilled. */
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
    case CL_KERNEL_PRIVATE_MEM_SIZE: return BT_REPLY(r, cl_ulong, info->private_bytes);
    default: return CL_INVALID_VALUE;
    }
}

static bool is_size_list(size_t bytes)
{
    return bytes % sizeof(size_t) == 0 && bytes >= sizeof(size_t) && bytes <= sizeof(size_t[3]);
}

static cl_int reply_for_local_size(const struct bt_routine *routine, cl_kernel_sub_group_info name,
                                   const size_t *local_size, size_t bytes, const struct bt_reply *r)
{
    if (!local_size || !is_size_list(bytes))
        return CL_INVALID_VALUE;

    size_t items = 1;
    for (size_t i = 0; i < bytes / sizeof *local_size; i++)
        if (__builtin_mul_overflow(items, local_size[i], &items))
            return CL_INVALID_VALUE;
    if (name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)
        return BT_REPLY(r, size_t, bt_divide_up(items, sub_group_size(routine)));
    /* As get_max_sub_group_size(), which gives a required size even in a smaller group. */
    size_t size = sub_group_size(routine);
    return BT_REPLY(r, size_t, routine->info->required_sub_group_size ? size : BT_MIN(items, size));
}

/* The answer has as many dimensions as there is room for; all are 0 if no size gives the count. */
static cl_int reply_for_count(const struct bt_routine *routine, const size_t *count, size_t bytes,
                              const struct bt_reply *r)
{
    size_t room = r->value ? r->capacity : sizeof(size_t[3]);
    if (!count || bytes != sizeof *count || !is_size_list(room))
        return CL_INVALID_VALUE;

    size_t sizes[3] = {*count * sub_group_size(routine), 1, 1};
    if (routine->info->required_size[0])
        memcpy(sizes, routine->info->required_size, sizeof sizes);

    size_t items = 1;
    for (size_t i = 0; i < room / sizeof *sizes; i++)
        items *= sizes[i];
    if (*count == 0 || *count > limits_of(routine)->group_size / sub_group_size(routine) ||
        items != *count * sub_group_size(routine) || items != sizes[0] * sizes[1] * sizes[2])
        memset(sizes, 0, sizeof sizes);
    return bt_reply_bytes(r, sizes, room);
}

CL_API_ENTRY cl_int CL_API_CALL clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                                                        cl_kernel_sub_group_info param_name,
                                                        size_t input_value_size,
                                                        const void *input_value,
                                                        size_t param_value_size, void *param_value,
                                                        size_t *param_value_size_ret)
{
    const struct bt_routine *routine;
    cl_int err = find_routine(kernel, device, &routine);
    if (err != CL_SUCCESS)
        return err;

    const struct bt_reply *r =
        &(struct bt_reply){param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply_for_local_size(routine, param_name, input_value, input_value_size, r);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return reply_for_count(routine, input_value, input_value_size, r);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return BT_REPLY(r, size_t, bt_divide_up(max_group_size(routine), sub_group_size(routine)));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return BT_REPLY(r, size_t, routine->info->required_sub_group_size);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return BT_REPLY(r, size_t, 0);
    default: return CL_INVALID_VALUE;
    }
}
