/* Divergence analysis: finds the shapes of a function. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"

/* Requires: bt_canonicalise_flow(). Allocas count as uniform: each lane has its part of them. */
struct bt_shapes *bt_analyse_shapes(LLVMValueRef function, const struct bt_shape_options *options);
