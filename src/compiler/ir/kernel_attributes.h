/* What the front end records about a kernel. */
#pragma once

#include "compiler/ir/ir.h"

/* Options live on in the bitcode as these attributes of each function. Stored binaries have them,
 * so their names and meanings are fixed. */
#define BT_RELAXED_MATH_ATTRIBUTE "bt-relaxed-math"
#define BT_FLUSH_DENORMALS_ATTRIBUTE "bt-flush-denormals"
#define BT_OPT_DISABLE_ATTRIBUTE "bt-opt-disable"
#define BT_INEXACT_DIVISION_ATTRIBUTE "bt-inexact-division"
#define BT_NON_UNIFORM_ATTRIBUTE "bt-non-uniform-groups"
#define BT_CHECK_BOUNDS_ATTRIBUTE "bt-check-bounds"
#define BT_CHECK_LOCAL_RACES_ATTRIBUTE "bt-check-local-races"
#define BT_CHECK_GLOBAL_RACES_ATTRIBUTE "bt-check-global-races"

/* Of a private variable that may stay in memory: its name in the source. */
#define BT_NAME_METADATA "bt.name"

#define BT_SUB_GROUP_SIZE_METADATA "intel_reqd_sub_group_size"

bool bt_is_kernel(LLVMValueRef function);

/* An operand of the metadata that Clang attaches to a kernel under `name`; NULL or 0 if none. */
LLVMValueRef bt_kernel_metadata(LLVMValueRef kernel, const char *name, unsigned index);
uint64_t bt_kernel_number(LLVMValueRef kernel, const char *name, unsigned index);

/* 0 if the kernel leaves it open. */
unsigned bt_required_sub_group_size(LLVMValueRef kernel);
