#include "devices/cpu/launch.h"

#include "devices/cpu/code/history.h"
#include "devices/cpu/group_size.h"
#include "devices/cpu/run.h"

#include <string.h>

/* ---- Groups ---- */

void bt_cpu_choose_local_size(const struct bt_device *device, const struct bt_routine *routine,
                              bool for_application, struct bt_range *range)
{
    unsigned traits = routine->info->traits;
    struct bt_group_request request = {
        .global_size = range->global_size,
        .unit_count = device->unit_count,
        .may_be_short =
            traits & BT_KERNEL_NON_UNIFORM || !(for_application || traits & BT_KERNEL_SEES_GROUP),
        .shares_memory = traits & BT_KERNEL_SHARES_MEMORY,
        .loops = traits & BT_KERNEL_LOOPS && !bt_sees_groups(routine->info),
        .code = for_application ? NULL : bt_any_code(routine)};
    bt_cpu_choose_group(&request, range->local_size);
}

/* A kernel that waits for other groups, or shows their order, keeps those that it was given. */
static void reshape_groups(const struct bt_launch_request *request, struct bt_launch *launch)
{
    const struct bt_kernel_info *info = request->routine->info;
    if (bt_sees_groups(info) || info->traits & BT_KERNEL_COMMUNICATES)
        return;

    struct bt_group_request groups = {.global_size = launch->global_size,
                                      .unit_count = request->device->unit_count,
                                      .may_be_short = true,
                                      .loops = info->traits & BT_KERNEL_LOOPS,
                                      .code = bt_any_code(request->routine)};
    uint32_t local_size[3];
    memcpy(local_size, launch->local_size, sizeof local_size);
    if (bt_cpu_reshape_group(&groups, local_size) &&
        bt_count_groups(launch->global_size, local_size))
        memcpy(launch->local_size, local_size, sizeof local_size);
}

/* Returns the number of work-groups. */
static uint64_t describe_launch(const struct bt_launch_request *request, struct bt_launch *launch)
{
    const struct bt_range *range = request->range;
    const struct bt_cpu_program *program = request->routine->executable->code;
    launch->work_dim = range->dimensions;
    launch->local_arg_bytes = request->local_arg_bytes;
    launch->program_data = program->data.address;
    memcpy(launch->global_size, range->global_size, sizeof launch->global_size);
    memcpy(launch->global_offset, range->offset, sizeof launch->global_offset);
    memcpy(launch->local_size, range->local_size, sizeof launch->local_size);
    if (request->group_count > 1)
        reshape_groups(request, launch);

    uint64_t groups = 1;
    for (int i = 0; i < 3; i++)
        groups *= launch->group_count[i] =
            bt_groups_along(launch->global_size[i], launch->local_size[i]);
    return groups;
}

/* ---- Code ---- */

/* Less than a vector gains too little to pay for being timed, unless it loops. */
static bool is_worth_specialising(const struct bt_routine *routine, const uint32_t local[3],
                                  uint64_t group_count)
{
    return routine->info->traits & BT_KERNEL_LOOPS || group_count >= BT_SUB_GROUP_SIZE ||
           group_count * local[0] * local[1] * local[2] >= BT_SUB_GROUP_SIZE;
}

/* General code would run such a loop in one lane, perhaps as one chunk of any length. But the
 * launch may be only a trial, which is no reason to compile a long program twice. */
static bool loops_alone(const struct bt_routine *routine, const uint32_t local[3])
{
    return routine->info->traits & BT_KERNEL_LOOPS && local[0] * local[1] * local[2] == 1 &&
           bt_is_short_program(routine->executable);
}

cl_int bt_cpu_plan_launch(const struct bt_launch_request *request, struct bt_launch_plan *plan,
                          void *header)
{
    struct bt_kernel_run *run = header;
    uint64_t groups = describe_launch(request, &run->launch);
    struct bt_code_variant *general = bt_general_variant(request);
    if (!general)
        return CL_OUT_OF_HOST_MEMORY;

    const uint32_t *local = run->launch.local_size;
    struct bt_code_variant *variant = general;
    run->specialised = NULL;
    if (is_worth_specialising(request->routine, local, groups)) {
        run->specialised = bt_specialised_variant(general, request, local,
                                                  request->memory_facts & ~BT_VARIANT_OWN_BUFFERS);
        bool was_hot = run->specialised && bt_was_hot(run->specialised);
        variant = bt_first_variant(general, run->specialised,
                                   was_hot || bt_is_large_range(request->range) ||
                                       loops_alone(request->routine, local));
        if (was_hot && !bt_loaded(run->specialised))
            variant = run->specialised;
    }
    run->code = variant;
    run->stated_groups = request->group_count;
    run->keeps_order = groups == 1 || request->routine->info->traits & BT_KERNEL_COMMUNICATES;
    run->state = (struct bt_run_state){.starter = BT_ANY_WORKER};

    const struct bt_kernel_code *entry = bt_loaded(variant);
    *plan = (struct bt_launch_plan){.units = groups,
                                    .may_run_inline =
                                        groups == 1 && entry && bt_is_light(entry, &run->launch)};
    return entry ? CL_SUCCESS : bt_variant_request(variant, BT_AWAITED, &plan->prerequisite);
}
