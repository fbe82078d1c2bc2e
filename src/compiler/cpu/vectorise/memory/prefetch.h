#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Emits one for each cache line that the lanes reach, or none if that would cost too much. */
void bt_widen_prefetch(struct bt_widener *w, LLVMValueRef inst);
