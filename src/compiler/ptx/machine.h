/* LLVM's NVPTX target. All GPUs get the PTX of compute capability 7.0, which each driver compiles
 * for its own, unless the code needs more. */
#pragma once

#include "compiler/lower/job.h"
#include "compiler/ptx/gpu_kernel.h"

void bt_ptx_machine_open(struct bt_machine *machine, const struct bt_gpu_code *code);
void bt_ptx_machine_close(struct bt_machine *machine);

bool bt_emit_ptx(const struct bt_kernel *k, enum bt_output form, struct bt_buffer *output);
