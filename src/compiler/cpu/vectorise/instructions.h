/* Emits the vector form of one instruction, and knows that of arithmetic itself. */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

void bt_widen_instruction(struct bt_widener *w, LLVMValueRef inst);

/* Emits just the vectors that hold its result. */
LLVMValueRef *bt_make_parts(struct bt_widener *w, LLVMValueRef inst);

/* Whether its vector form is harmless when no lane is active. */
bool bt_runs_without_lanes(const struct bt_widener *w, LLVMValueRef inst);
