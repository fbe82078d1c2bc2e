/* The calls that stay in the IR for a later pass to find. builtins/primitives.h has those that
 * the built-in library makes. */
#pragma once

#include "compiler/ir/ir.h"

#define BT_BARRIER "__bt_barrier"
#define BT_GPU_INSTRUCTION "__bt_gpu_"              /* and its name */
#define BT_GPU_TEXTURE BT_GPU_INSTRUCTION "texture" /* and what starts so */

/* Markers that one call serves for all the work-items that run together. */
#define BT_YIELD "__bt_yield"
#define BT_RECURSION_GUARD "__bt_recursion_guard"

#define BT_CHECK "__bt_check" /* see check/marker.h */

/* A ballot or a shuffle: an operation of a sub-group. */
static inline bool bt_is_cross_lane(LLVMValueRef inst)
{
    return bt_calls(inst, "__bt_ballot") || bt_calls(inst, "__bt_shuffle");
}

/* Whether `inst` calls the primitive that estimates 1/x, or 1/sqrt(x). */
static inline bool bt_is_estimate(LLVMValueRef inst)
{
    return bt_calls(inst, "__bt_rsqrt_estimate") || bt_calls(inst, "__bt_recip_estimate");
}
