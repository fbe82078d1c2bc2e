/* Launching kernels. */
#include "core/program/launch.h"

#include "api/recordable.h"

#include <inttypes.h>

static cl_int check_arguments(cl_kernel kernel, cl_device_id device, bool may_lack_some)
{
    const struct bt_kernel_info *info = kernel->info;
    for (uint32_t i = 0; i < info->arg_count; i++) {
        const struct bt_arg *arg = &kernel->args[i];
        if (!arg->is_set && may_lack_some)
            continue;
        if (!arg->is_set || (arg->memory && bt_memory_is_released(arg->memory)))
            return bt_fail(kernel->program->context, CL_INVALID_KERNEL_ARGS,
                           "argument %u of kernel %s %s", i, info->name,
                           arg->is_set ? "has been released" : "is not set");
        cl_int err = info->args[i].kind == BT_ARG_IMAGE ? bt_check_image_fits(device, arg->memory)
                                                        : CL_SUCCESS;
        if (err != CL_SUCCESS)
            return err;
    }
    return CL_SUCCESS;
}

static cl_int check_kernel(cl_command_queue queue, cl_kernel kernel, bool may_lack_arguments,
                           struct bt_device_kernel **on_device)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;

    const char *name = kernel->info->name;
    if (kernel->program->context != queue->context)
        return bt_fail(queue->context, CL_INVALID_CONTEXT, "kernel %s is of another context", name);
    if (!(*on_device = bt_kernel_on(kernel, queue->device)))
        return bt_fail(queue->context, CL_INVALID_PROGRAM_EXECUTABLE,
                       "kernel %s is not built for the queue's device", name);
    return check_arguments(kernel, queue->device, may_lack_arguments);
}

/* Without `global_size`, the range is empty. */
static cl_int read_range(cl_context context, cl_uint dimensions, const size_t *offset,
                         const size_t *global_size, struct bt_range *range)
{
    if (dimensions < 1 || dimensions > 3)
        return bt_fail(context, CL_INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not %u",
                       dimensions);

    *range = (struct bt_range){dimensions, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}};
    for (cl_uint i = 0; i < dimensions; i++) {
        range->global_size[i] = global_size ? global_size[i] : 0;
        range->offset[i] = offset ? offset[i] : 0;
        if (range->offset[i] > SIZE_MAX - range->global_size[i])
            return bt_fail(context, CL_INVALID_GLOBAL_OFFSET,
                           "the global ids of dimension %u do not fit a size_t", i);
    }
    return CL_SUCCESS;
}

static cl_int take_local_size(cl_command_queue queue, const struct bt_kernel_info *info,
                              const size_t *local_size, struct bt_range *range)
{
    const uint64_t *required = info->required_size;
    cl_context context = queue->context;
    const struct bt_limits *limits = bt_limits_of(queue->device);
    size_t items = 1, limit = limits->group_size;
    for (cl_uint i = 0; i < 3; i++) {
        size_t size = i < range->dimensions ? local_size[i] : 1;
        size_t most = i < 2 ? limit : limits->group_depth;
        if (size > most)
            return bt_fail(context, CL_INVALID_WORK_ITEM_SIZE, "a local size of %zu is over %zu",
                           size, most);
        if (required[0] && size != required[i])
            return bt_fail(context, CL_INVALID_WORK_GROUP_SIZE,
                           "kernel %s requires a local size of %" PRIu64 " in dimension %u",
                           info->name, required[i], i);
        if (size > 1 && !(info->traits & BT_KERNEL_NON_UNIFORM) && range->global_size[i] % size)
            return bt_fail(context, CL_INVALID_WORK_GROUP_SIZE,
                           "the local size %zu does not divide the global size %" PRIu64, size,
                           range->global_size[i]);
        range->local_size[i] = size;
        items *= size;
    }
    if (items == 0 || items > limit)
        return bt_fail(context, CL_INVALID_WORK_GROUP_SIZE,
                       "a work-group has 1 to %zu work-items, not %zu", limit, items);
    return CL_SUCCESS;
}

static cl_int settle_local_size(cl_command_queue queue, const struct bt_routine *routine,
                                const size_t *local_size, bool for_application,
                                struct bt_range *range)
{
    if (!local_size && routine->info->required_size[0])
        local_size = routine->info->required_size;
    if (local_size)
        return take_local_size(queue, routine->info, local_size, range);

    bt_ops_of(routine->executable)
        ->choose_local_size(&queue->device->device, routine, for_application, range);
    return CL_SUCCESS;
}

/* An empty range has no groups to get wrong. But it keeps their size, for an update to use. */
static void keep_local_size(const size_t *local_size, struct bt_range *range)
{
    for (cl_uint i = 0; local_size && i < range->dimensions; i++)
        range->local_size[i] = BT_MIN(local_size[i], UINT32_MAX);
}

__attribute__((always_inline)) static inline cl_int
check_launch(cl_command_queue queue, cl_kernel kernel, const struct bt_given_range *given,
             bool may_lack_arguments, struct bt_device_kernel **on_device, struct bt_range *range)
{
    cl_int err = check_kernel(queue, kernel, may_lack_arguments, on_device);
    if (err == CL_SUCCESS)
        err =
            read_range(queue->context, given->dimensions, given->offset, given->global_size, range);
    if (err != CL_SUCCESS)
        return err;
    if (bt_is_empty_range(range)) {
        keep_local_size(given->local_size, range);
        return CL_SUCCESS;
    }

    const struct bt_routine *routine = (*on_device)->routine;
    if ((err = settle_local_size(queue, routine, given->local_size, false, range)) != CL_SUCCESS)
        return err;
    cl_ulong limit = bt_limits_of(queue->device)->local_memory_size;
    if (routine->info->traits & BT_KERNEL_SHARES_MEMORY &&
        bt_kernel_local_bytes(kernel, routine) > limit)
        return bt_fail(queue->context, CL_OUT_OF_RESOURCES,
                       "kernel %s needs %" PRIu64 " bytes of local memory; the limit is %" PRIu64,
                       kernel->info->name, bt_kernel_local_bytes(kernel, routine), limit);
    return CL_SUCCESS;
}

cl_int bt_check_launch(cl_command_queue queue, cl_kernel kernel, const struct bt_given_range *given,
                       bool may_lack_arguments, struct bt_range *range)
{
    struct bt_device_kernel *on_device = NULL;
    return check_launch(queue, kernel, given, may_lack_arguments, &on_device, range);
}

static cl_int enqueue_kernel(const struct bt_enqueue *enqueue, cl_kernel kernel,
                             const struct bt_given_range *given)
{
    struct bt_device_kernel *on_device = NULL;
    struct bt_range range;
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = check_launch(enqueue->queue, kernel, given, false, &on_device, &range);
    if (err != CL_SUCCESS)
        return err;
    return bt_is_empty_range(&range) ? bt_launch_nothing(enqueue, on_device->routine)
                                     : bt_launch_kernel(enqueue, kernel, on_device, &range);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueNDRangeKernel(
    cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_NDRANGE_KERNEL, false);
    struct bt_given_range range = {work_dim, global_work_offset, global_work_size, local_work_size};
    return enqueue_kernel(&enqueue, kernel, &range);
}

CL_API_ENTRY cl_int CL_API_CALL clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                                              cl_uint num_events_in_wait_list,
                                              const cl_event *event_wait_list, cl_event *event)
{
    static const size_t one = 1;
    struct bt_enqueue enqueue = BT_ENQUEUE(CL_COMMAND_TASK, false);
    return enqueue_kernel(&enqueue, kernel, &(struct bt_given_range){1, NULL, &one, &one});
}

CL_API_ENTRY cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSizeKHR(
    cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size,
    size_t *suggested_local_work_size)
{
    if (!bt_is(command_queue, BT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;

    struct bt_device_kernel *on_device = NULL;
    struct bt_range range;
    cl_int err = check_kernel(command_queue, kernel, false, &on_device);
    if (err == CL_SUCCESS)
        err = read_range(command_queue->context, work_dim, global_work_offset, global_work_size,
                         &range);
    if (err != CL_SUCCESS)
        return err;
    if (bt_is_empty_range(&range))
        return CL_INVALID_GLOBAL_WORK_SIZE;
    if (!suggested_local_work_size)
        return CL_INVALID_VALUE;

    err = settle_local_size(command_queue, on_device->routine, NULL, true, &range);
    for (cl_uint i = 0; err == CL_SUCCESS && i < work_dim; i++)
        suggested_local_work_size[i] = range.local_size[i];
    return err;
}
