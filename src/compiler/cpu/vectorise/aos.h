/* Emits arithmetic on AoS vectors: see cpu/analysis/aos.h. */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Of an instruction that involves vectors, and is no access. */
LLVMValueRef bt_widen_aos(struct bt_widener *w, LLVMValueRef inst);
