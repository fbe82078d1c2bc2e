/* The SPMD vectoriser: runs a function of one work-item for several at once, one in each lane. */
#pragma once

#include "compiler/backend/target.h"
#include "compiler/vectoriser/shapes.h"

/* Splits operations on vectors into scalar ones. Loads and stores stay whole. */
void bt_scalarise(const struct bt_target *target, LLVMValueRef function);

/* Leaves no switch, no irreducible cycle, one return, and loops in simplified, closed SSA form. */
void bt_canonicalise_flow(const struct bt_target *target, LLVMValueRef function);

/* Whether a call of `function` can become a call of its vector form. */
bool bt_is_function_of_scalars(LLVMValueRef function);

/* Makes a function of the same type as `function`, which returns nothing, for the lanes of
 * `shapes`. A parameter with a stride receives its first lane's value. Where `live_lanes` is a
 * parameter, only that many of the lanes, at least one, are active. */
LLVMValueRef bt_vectorise(const struct bt_target *target, LLVMValueRef function,
                          const struct bt_shapes *shapes, LLVMValueRef live_lanes);
