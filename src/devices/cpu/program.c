#include "devices/cpu/program.h"

#include "devices/cpu/launch.h"
#include "devices/cpu/run.h"
#include "util/cache_lines.h"
#include "util/settings.h"

#include <stdlib.h>

enum { DATA_ALIGNMENT = 4096 };

static void name_target(BT_UNUSED const struct bt_device *device, struct bt_request *request)
{
    request->target = BT_TARGET_CPU;
    request->cpu = bt_settings()->cpu;
    request->processor = bt_cpu_identify();
}

static bool open_executable(struct bt_executable *executable)
{
    const struct bt_description *description = &executable->description;
    const struct bt_device *device = executable->device;
    struct bt_cpu_program *program = bt_allocate_cache_lines(
        sizeof *program + description->kernel_count * sizeof *program->variants);
    executable->code = program;
    for (size_t i = 0; program && i < description->kernel_count; i++)
        executable->routines[i].code = &program->variants[i];
    return program && (description->data_bytes == 0 ||
                       device->kind->allocate(device, &program->data, description->data_bytes,
                                              DATA_ALIGNMENT));
}

static void close_executable(struct bt_executable *executable)
{
    struct bt_cpu_program *program = executable->code;
    if (!program)
        return;
    for (size_t i = 0; i < executable->description.kernel_count; i++)
        bt_variants_free(&executable->routines[i]);
    bt_cpu_unload(&program->initialiser);
    if (program->data.block)
        executable->device->kind->free(executable->device, &program->data);
    free(program);
}

/* Starts on the code, unless that depends on the arguments. If it fails, a launch asks again. */
static void expect_launch(const struct bt_routine *routine)
{
    const struct bt_kernel_info *info = routine->info;
    for (uint32_t i = 0; i < info->arg_count; i++)
        if (info->args[i].kind == BT_ARG_IMAGE || info->args[i].kind == BT_ARG_SAMPLER)
            return;

    struct bt_code_variant *variant = bt_general_variant(routine, NULL);
    if (variant && !bt_loaded(variant))
        bt_variant_request(variant, BT_SPECULATIVE, NULL);
}

static void abandon(struct bt_executable *executable)
{
    for (size_t i = 0; i < executable->description.kernel_count; i++)
        bt_variants_abandon(&executable->routines[i]);
}

const struct bt_program_ops bt_cpu_program_ops = {
    .name_target = name_target,
    .open = open_executable,
    .close = close_executable,
    .expect_launch = expect_launch,
    .abandon = abandon,
    .choose_local_size = bt_cpu_choose_local_size,
    .plan_launch = bt_cpu_plan_launch,
    .header_size = sizeof(struct bt_kernel_run),
    .launch = &bt_cpu_launch.base,
};
