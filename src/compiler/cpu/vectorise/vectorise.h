/* The SPMD vectoriser: runs a function of one work-item for several at once, one in each lane. */
#pragma once

#include "compiler/cpu/vectorise/callees.h"
#include "compiler/cpu/x86/subtarget.h"

/* Makes a function of the same type as `function`, which returns nothing, for the lanes of
 * `shapes`. A parameter with a stride receives its first lane's value. Where `live_lanes` is a
 * parameter, only that many of the lanes, at least one, are active. */
LLVMValueRef bt_vectorise(const struct bt_subtarget *target, LLVMValueRef function,
                          const struct bt_shapes *shapes, LLVMValueRef live_lanes,
                          struct bt_callees *callees);

/* Defines a form from `function`, a copy of its scalar one whose parameters have its shapes. */
void bt_vectorise_callee(const struct bt_subtarget *target, const struct bt_callee *form,
                         LLVMValueRef function, const struct bt_shapes *shapes,
                         struct bt_callees *callees);
