/* From finished IR to what the caller asked for: text, or a shared object. */
#pragma once

#include "compiler/cpu/x86/subtarget.h"
#include "compiler/lower/job.h"

bool bt_emit(const struct bt_subtarget *target, LLVMModuleRef module, enum bt_output kind,
             struct bt_buffer *output, struct bt_buffer *log);
