#include "compiler/driver/targets.h"

#include "compiler/cpu/pipeline.h"
#include "compiler/cpu/x86/subtarget.h"
#include "compiler/ptx/pipeline.h"

static const struct bt_code_generator generators[] = {
    [BT_TARGET_CPU] = {bt_cpu_passes, bt_generate_for_cpu, bt_host_can_run},
    [BT_TARGET_GPU] = {bt_ptx_passes, bt_generate_ptx, NULL},
};

const struct bt_code_generator *bt_find_code_generator(enum bt_target_kind target,
                                                       struct bt_buffer *log)
{
    if (target < BT_COUNT(generators))
        return &generators[target];
    bt_buffer_printf(log, "error: this compiler has no target number %u\n", target);
    return NULL;
}
