#include "core/program/launch.h"

#include "core/queue/queue.h"
#include "devices/cpu/code/variant.h"
#include "scheduler/graph/external.h"

#include <string.h>

enum { FACTS_KNOWN = 1 << 30 };

/* In work-items: enough to be worth code of their own from the start. */
enum { LARGE_LAUNCH = 2048 };

enum { SHORT_PROGRAM = 64 << 10 }; /* bytes of its binary */

void bt_choose_local_size(const struct bt_routine *routine, cl_device_id device,
                          bool for_application, struct bt_range *range)
{
    unsigned traits = routine->info->traits;
    struct bt_group_request request = {.global_size = range->global_size,
                                       .unit_count = device->device.unit_count,
                                       .may_be_short =
                                           traits & BT_KERNEL_NON_UNIFORM ||
                                           !(for_application || traits & BT_KERNEL_SEES_GROUP),
                                       .shares_memory = traits & BT_KERNEL_SHARES_MEMORY,
                                       .code = for_application ? NULL : bt_any_code(routine)};
    device->device.ops->kernels->choose_group(&request, range->local_size);
}

static bool overlap(cl_mem a, cl_mem b)
{
    return b && (uintptr_t)a->address < (uintptr_t)b->address + b->size &&
           (uintptr_t)b->address < (uintptr_t)a->address + a->size;
}

static unsigned find_memory_facts(cl_kernel kernel)
{
    unsigned facts = BT_VARIANT_DISJOINT | BT_VARIANT_SMALL_BUFFERS;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        cl_mem memory = kernel->args[i].memory;
        if (kernel->args[i].is_svm)
            return 0;
        if (memory && memory->size >= BT_SMALL_BUFFER_LIMIT)
            facts &= ~BT_VARIANT_SMALL_BUFFERS;
        for (uint32_t j = 0; memory && j < i; j++)
            if (overlap(memory, kernel->args[j].memory))
                facts &= ~BT_VARIANT_DISJOINT;
    }
    return facts;
}

static unsigned memory_facts(cl_kernel kernel, const struct bt_routine *routine)
{
    if (routine->info->traits & BT_KERNEL_FINDS_POINTERS)
        return 0;

    unsigned facts = atomic_load_explicit(&kernel->memory_facts, memory_order_relaxed);
    if (!facts) {
        facts = FACTS_KNOWN | find_memory_facts(kernel);
        atomic_store_explicit(&kernel->memory_facts, facts, memory_order_relaxed);
    }
    return facts & ~FACTS_KNOWN;
}

static struct bt_code_variant *general_variant(cl_kernel kernel, struct bt_routine *routine)
{
    struct bt_code_variant *variant = atomic_load_explicit(&kernel->variant, memory_order_acquire);
    if (!variant || variant->routine != routine) {
        variant = bt_general_variant(routine, kernel->known);
        atomic_store_explicit(&kernel->variant, variant, memory_order_release);
    }
    return variant;
}

static struct bt_code_variant *specialised_variant(cl_kernel kernel,
                                                   struct bt_code_variant *general,
                                                   const struct bt_launch *launch,
                                                   uint64_t group_count)
{
    /* Less than a vector gains too little to pay for being timed, unless it loops. */
    const uint32_t *local = launch->local_size;
    if (!(kernel->info->traits & BT_KERNEL_LOOPS) && group_count < BT_SUB_GROUP_SIZE &&
        group_count * local[0] * local[1] * local[2] < BT_SUB_GROUP_SIZE)
        return NULL;

    bool is_small = true, is_uniform = true;
    for (int i = 0; i < 3; i++) {
        is_small &= launch->global_offset[i] + launch->global_size[i] <= INT32_MAX;
        is_uniform &= launch->group_count[i] * local[i] == launch->global_size[i];
    }
    struct bt_launch_shape shape = {.flags = (is_small ? BT_VARIANT_SMALL_RANGE : 0) |
                                             (is_uniform ? 0 : BT_VARIANT_SHORT_GROUPS) |
                                             memory_facts(kernel, general->routine)};
    memcpy(shape.local_size, local, sizeof shape.local_size);
    return bt_specialised_variant(general, &shape);
}

/* The variant that a launch starts with, and may have to wait for. */
static struct bt_code_variant *first_variant(struct bt_code_variant *general,
                                             struct bt_code_variant *specialised,
                                             const struct bt_launch *launch)
{
    if (!specialised || bt_loaded(general))
        return general;
    if (bt_loaded(specialised))
        return specialised;

    uint64_t items = 1;
    for (int i = 0; i < 3; i++)
        items *= BT_MIN(launch->global_size[i], LARGE_LAUNCH);
    /* General code would run such a loop in one lane, perhaps as one chunk of any length. But the
     * launch may be only a trial, which is no reason to compile a long program twice. */
    const uint32_t *local = launch->local_size;
    const struct bt_routine *routine = general->routine;
    bool loops_alone = routine->info->traits & BT_KERNEL_LOOPS &&
                       local[0] * local[1] * local[2] == 1 &&
                       routine->module->binary.size <= SHORT_PROGRAM;
    return (items >= LARGE_LAUNCH || loops_alone) && bt_variant_substitutes(specialised, general)
               ? specialised
               : general;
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

/* A kernel that waits for other groups, or shows their order, keeps those that it was given. */
static bool reshape_groups(const struct bt_routine *routine, cl_device_id device,
                           struct bt_range *range)
{
    const struct bt_kernel_info *info = routine->info;
    if (info->traits & (BT_KERNEL_SEES_GROUP | BT_KERNEL_COMMUNICATES) || info->required_size[0])
        return false;

    struct bt_group_request request = {.global_size = range->global_size,
                                       .unit_count = device->device.unit_count,
                                       .may_be_short = true,
                                       .code = bt_any_code(routine)};
    return device->device.ops->kernels->reshape_group(&request, range->local_size);
}

static void capture_arguments(cl_event command, cl_kernel kernel, struct bt_kernel_run *run)
{
    const struct bt_kernel_info *info = kernel->info;
    memcpy(run->args, kernel->block, info->arg_bytes);

    uint64_t local_bytes = 0;
    for (uint32_t i = 0; i < info->arg_count; i++) {
        const struct bt_arg *arg = &kernel->args[i];
        if (arg->memory) {
            bt_command_retain(command, arg->memory);
        } else if (arg->local_size) {
            memcpy(run->args + info->args[i].offset, &local_bytes, sizeof local_bytes);
            local_bytes += bt_round_up(arg->local_size, BT_MAX_ALIGNMENT);
        }
    }
    run->launch.local_arg_bytes = local_bytes;
}

cl_int bt_launch_kernel(const struct bt_enqueue *enqueue, cl_kernel kernel,
                        struct bt_routine *routine, struct bt_range *range)
{
    struct bt_module *module = routine->module;
    struct bt_launch launch = {.program_data = module->data.address};
    struct bt_command_plan plan = {.work = module->device->ops->kernels->launch,
                                   .units = describe_range(range, &launch),
                                   .payload_size =
                                       sizeof(struct bt_kernel_run) + kernel->info->arg_bytes,
                                   .kernel = kernel->info->name,
                                   .retained_count = kernel->memory_count + 1};
    if (plan.units == 0)
        return bt_fail(kernel->program->context, CL_INVALID_GLOBAL_WORK_SIZE,
                       "the range has 2^63 work-groups or more");

    uint64_t stated_groups = plan.units;
    if (stated_groups > 1 && reshape_groups(routine, enqueue->queue->device, range))
        plan.units = describe_range(range, &launch);

    struct bt_code_variant *general = general_variant(kernel, routine);
    if (!general)
        return CL_OUT_OF_HOST_MEMORY;
    struct bt_code_variant *specialised = specialised_variant(kernel, general, &launch, plan.units);
    struct bt_code_variant *variant = first_variant(general, specialised, &launch);
    if (!bt_loaded(variant)) {
        cl_int err = bt_variant_request(variant, BT_AWAITED, &plan.prerequisite);
        if (err != CL_SUCCESS)
            return err;
    }

    cl_int err = CL_OUT_OF_HOST_MEMORY;
    cl_event command = bt_command_new(enqueue, &plan);
    if (command) {
        struct bt_kernel_run *run = bt_command_payload(command);
        run->launch = launch;
        run->code = &variant->code;
        run->specialised = specialised ? &specialised->code : NULL;
        run->stated_groups = stated_groups;
        atomic_init(&run->printed, 0);
        atomic_init(&run->starter, plan.units == 1 || kernel->info->traits & BT_KERNEL_COMMUNICATES
                                       ? 0
                                       : BT_ANY_WORKER);
        capture_arguments(command, kernel, run);
        bt_command_retain(command, module);
        if (plan.units == 1 && bt_loaded(variant) && bt_is_light(bt_loaded(variant), &run->launch))
            bt_command_allow_inline(command);
        err = bt_command_submit(command, enqueue);
    }
    if (plan.prerequisite)
        bt_node_release(plan.prerequisite);
    return err;
}

cl_int bt_launch_nothing(const struct bt_enqueue *enqueue, const struct bt_routine *routine)
{
    struct bt_command_plan plan = {.work = routine->module->device->ops->kernels->launch};
    cl_event command = bt_command_new(enqueue, &plan);
    return command ? bt_command_submit(command, enqueue) : CL_OUT_OF_HOST_MEMORY;
}
