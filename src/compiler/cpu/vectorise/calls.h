/* Emits calls: of intrinsics, of our primitives, and of the functions that are not inlined. */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

/* Fills `parts` with the result. */
void bt_widen_call(struct bt_widener *w, LLVMValueRef call, LLVMValueRef *parts);

/* Of an intrinsic. Passes a vector for each vector parameter of `wide`. */
LLVMValueRef bt_call_wide(struct bt_widener *w, LLVMValueRef call, LLVMValueRef wide);

/* Of a ballot or a shuffle. The result is a scalar where the call is uniform. */
LLVMValueRef bt_widen_cross_lane(struct bt_widener *w, LLVMValueRef call);
