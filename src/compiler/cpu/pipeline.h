/* The CPU's code generator: from one kernel of a linked program to x86-64 code. */
#pragma once

#include "compiler/lower/pass.h"

extern const struct bt_pass bt_cpu_passes[];

/* `program` is as the front end left it. On failure, `log` says why. */
bool bt_generate_for_cpu(LLVMModuleRef program, const struct bt_generate_job *job,
                         struct bt_buffer *output, struct bt_buffer *log);
