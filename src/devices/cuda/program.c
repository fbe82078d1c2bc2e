#include "devices/cuda/program.h"

#include "devices/cuda/code.h"
#include "devices/cuda/group_size.h"
#include "devices/cuda/launch.h"

static void name_target(BT_UNUSED const struct bt_device *device, struct bt_request *request)
{
    request->target = BT_TARGET_GPU;
}

/* It touches no GPU, which a program that is built for all devices may never use. */
static bool open_executable(struct bt_executable *executable)
{
    return bt_variants_open(executable, &bt_gpu_code_ops, sizeof(struct bt_gpu_program));
}

static void close_executable(struct bt_executable *executable)
{
    if (!executable->code)
        return;
    bt_gpu_free_program_data(executable);
    bt_variants_close(executable);
}

static void expect_launch(const struct bt_routine *routine)
{
    const struct bt_gpu *gpu = bt_gpu_of(routine->executable->device);
    if (gpu->has_started && !bt_gpu_failure(gpu))
        bt_variants_expect_launch(routine);
}

const struct bt_program_ops bt_gpu_program_ops = {
    .name_target = name_target,
    .open = open_executable,
    .close = close_executable,
    .expect_launch = expect_launch,
    .abandon = bt_variants_abandon,
    .choose_local_size = bt_gpu_choose_local_size,
    .plan_launch = bt_gpu_plan_launch,
    .header_size = sizeof(struct bt_gpu_run),
    .launch = &bt_gpu_launch_work.base,
    .checked_launch = &bt_gpu_launch_work.base,
};
