#include "core/launch.h"

#include "core/version.h"
#include "scheduler/gate.h"

#include <string.h>

void bt_choose_local_size(const struct bt_routine *routine, cl_device_id device,
                          bool for_application, struct bt_range *range)
{
    unsigned traits = routine->info->traits;
    struct bt_group_request request = {.global_size = range->global_size,
                                       .unit_count = device->device.unit_count,
                                       .may_be_short =
                                           traits & BT_KERNEL_NON_UNIFORM ||
                                           !(for_application || traits & BT_KERNEL_SEES_GROUP),
                                       .shares_memory = traits & BT_KERNEL_SHARES_MEMORY};
    device->device.ops->kernels->choose_group(&request, range->local_size);
}

static bool overlap(cl_mem a, cl_mem b)
{
    return a && b && (uintptr_t)a->address < (uintptr_t)b->address + b->size &&
           (uintptr_t)b->address < (uintptr_t)a->address + a->size;
}

static enum bt_overlap find_overlap(cl_kernel kernel)
{
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        if (kernel->args[i].is_svm)
            return BT_OVERLAP_POSSIBLE;
        for (uint32_t j = 0; j < i && kernel->args[i].memory; j++)
            if (overlap(kernel->args[i].memory, kernel->args[j].memory))
                return BT_OVERLAP_POSSIBLE;
    }
    return BT_OVERLAP_NONE;
}

static bool has_disjoint_memory(cl_kernel kernel, const struct bt_routine *routine)
{
    enum bt_overlap known = atomic_load_explicit(&kernel->overlap, memory_order_relaxed);
    if (known == BT_OVERLAP_UNKNOWN) {
        known = find_overlap(kernel);
        atomic_store_explicit(&kernel->overlap, known, memory_order_relaxed);
    }
    return known == BT_OVERLAP_NONE && !(routine->info->traits & BT_KERNEL_FINDS_POINTERS);
}

static struct bt_version *general_version(cl_kernel kernel, struct bt_routine *routine)
{
    struct bt_version *version = atomic_load_explicit(&kernel->version, memory_order_acquire);
    if (!version || version->routine != routine) {
        version = bt_general_version(routine, kernel->known);
        atomic_store_explicit(&kernel->version, version, memory_order_release);
    }
    return version;
}

static struct bt_code *tuned_code(cl_kernel kernel, struct bt_version *general,
                                  const struct bt_launch *launch, uint64_t group_count)
{
    /* Less than a vector gains too little to pay for being timed. */
    const uint32_t *local = launch->local_size;
    if (group_count < BT_SUB_GROUP_SIZE &&
        group_count * local[0] * local[1] * local[2] < BT_SUB_GROUP_SIZE)
        return NULL;

    bool is_small = true, is_uniform = true;
    for (int i = 0; i < 3; i++) {
        is_small &= launch->global_offset[i] + launch->global_size[i] <= INT32_MAX;
        is_uniform &= launch->group_count[i] * local[i] == launch->global_size[i];
    }
    struct bt_shape shape = {
        .flags = (is_small ? BT_VARIANT_SMALL_RANGE : 0) |
                 (has_disjoint_memory(kernel, general->routine) ? BT_VARIANT_DISJOINT : 0)};
    if (is_uniform)
        memcpy(shape.local_size, local, sizeof shape.local_size);

    struct bt_version *tuned = bt_tuned_version(general, &shape);
    return tuned ? &tuned->code : NULL;
}

/* Returns the number of work-groups, or 0 if they are too many to count. */
static uint64_t describe_range(const struct bt_range *range, struct bt_launch *launch)
{
    int64_t groups = 1;
    launch->work_dim = range->dimensions;
    for (int i = 0; i < 3; i++) {
        uint64_t global = range->global_size[i], local = range->local_size[i];
        launch->global_size[i] = global;
        launch->global_offset[i] = range->offset[i];
        launch->local_size[i] = local;
        launch->group_count[i] = global <= local ? 1 : bt_divide_up(global, local);
        if (__builtin_mul_overflow(groups, launch->group_count[i], &groups))
            return 0;
    }
    return groups;
}

static void capture_arguments(cl_event command, cl_kernel kernel, struct bt_kernel_run *run)
{
    const struct bt_kernel_info *info = kernel->info;
    memcpy(run->args, kernel->block, info->arg_bytes);

    uint64_t local_bytes = 0;
    for (uint32_t i = 0; i < info->arg_count; i++) {
        const struct bt_arg *arg = &kernel->args[i];
        if (arg->memory) {
            bt_command_hold(command, arg->memory);
        } else if (arg->local_size) {
            memcpy(run->args + info->args[i].offset, &local_bytes, sizeof local_bytes);
            local_bytes += bt_round_up(arg->local_size, BT_MAX_ALIGNMENT);
        }
    }
    run->launch.local_arg_bytes = local_bytes;
}

cl_int bt_launch_kernel(const struct bt_enqueue *enqueue, cl_kernel kernel,
                        struct bt_routine *routine, const struct bt_range *range)
{
    struct bt_module *module = routine->module;
    struct bt_launch launch = {.program_data = module->data.address};
    struct bt_command_plan plan = {.work = module->device->ops->kernels->launch,
                                   .units = describe_range(range, &launch),
                                   .payload_size =
                                       sizeof(struct bt_kernel_run) + kernel->info->arg_bytes,
                                   .hold_count = kernel->memory_count + 1};
    if (plan.units == 0)
        return bt_fail(kernel->program->context, CL_INVALID_GLOBAL_WORK_SIZE,
                       "the range has 2^63 work-groups or more");

    struct bt_version *version = general_version(kernel, routine);
    if (!version)
        return CL_OUT_OF_HOST_MEMORY;
    if (!atomic_load_explicit(&version->code.entry, memory_order_acquire)) {
        cl_int err = bt_version_request(version, BT_AWAITED, &plan.prerequisite);
        if (err != CL_SUCCESS)
            return err;
    }

    cl_int err = CL_OUT_OF_HOST_MEMORY;
    cl_event command = bt_command_new(enqueue, &plan);
    if (command) {
        struct bt_kernel_run *run = bt_command_payload(command);
        run->launch = launch;
        run->code = &version->code;
        run->tuned = tuned_code(kernel, version, &launch, plan.units);
        atomic_init(&run->printed, 0);
        capture_arguments(command, kernel, run);
        bt_command_hold(command, module);
        err = bt_command_submit(command, enqueue);
    }
    if (plan.prerequisite)
        bt_node_release(plan.prerequisite);
    return err;
}
