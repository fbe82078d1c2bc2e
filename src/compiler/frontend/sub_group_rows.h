/* Kernels that were written for cl_intel_subgroups before they could ask for a size, such as
 * OpenCV's matrix products, take it that a sub-group is no more than one row of their group. */
#pragma once

#include <llvm-c/Types.h>

/* In a program that calls Intel's functions, makes that so for each kernel which requires short
 * rows and no size of sub-group. */
void bt_fit_sub_groups_to_rows(LLVMModuleRef module);
