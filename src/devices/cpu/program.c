#include "devices/cpu/program.h"

#include "devices/cpu/launch.h"
#include "devices/cpu/run.h"
#include "util/settings.h"

static void name_target(BT_UNUSED const struct bt_device *device, struct bt_request *request)
{
    request->target = BT_TARGET_CPU;
    request->cpu = bt_settings()->cpu;
    request->processor = bt_cpu_identify();
}

static bool open_executable(struct bt_executable *executable)
{
    if (!bt_variants_open(executable, &bt_cpu_code_ops, sizeof(struct bt_cpu_program)))
        return false;
    struct bt_cpu_program *program = executable->code;
    const struct bt_device *device = executable->device;
    uint64_t size = executable->description.data_bytes;
    return size == 0 ||
           device->kind->allocate(device, &program->data, size, BT_MAX_VARIABLE_ALIGNMENT);
}

static void close_executable(struct bt_executable *executable)
{
    struct bt_cpu_program *program = executable->code;
    if (!program)
        return;
    bt_cpu_unload(&program->initialiser);
    if (program->data.block)
        executable->device->kind->free(executable->device, &program->data);
    bt_variants_close(executable);
}

const struct bt_program_ops bt_cpu_program_ops = {
    .name_target = name_target,
    .open = open_executable,
    .close = close_executable,
    .expect_launch = bt_variants_expect_launch,
    .abandon = bt_variants_abandon,
    .choose_local_size = bt_cpu_choose_local_size,
    .plan_launch = bt_cpu_plan_launch,
    .header_size = sizeof(struct bt_kernel_run),
    .launch = &bt_cpu_launch.base,
    .checked_launch = &bt_cpu_checked_launch.base,
};
