/* From a linked program to one kernel's PTX, for NVIDIA's GPUs. */
#pragma once

#include "compiler/lower/pass.h"

extern const struct bt_pass bt_ptx_passes[];

/* An object is a struct bt_gpu_code and its PTX. */
bool bt_generate_ptx(LLVMModuleRef program, const struct bt_generate_job *job,
                     struct bt_buffer *output, struct bt_buffer *log);
