/* Keeps small private arrays in registers although they are indexed by variables.
 *
 *   before:  %x = load a[%i];                       store %y, a[%j]
 *   after:   %x = %i == 2 ? a2 : %i == 1 ? a1 : a0;  a0 = %j == 0 ? %y : a0; ...
 */
#pragma once

#include "compiler/analysis/private_array.h"
#include "compiler/lower/kernel.h"

struct bt_small_array {
    LLVMValueRef alloca;
    struct bt_private_array array; /* with the offsets of all its accesses */
    unsigned length;
};

struct bt_list bt_find_small_arrays(LLVMBuilderRef b, LLVMValueRef function);

/* `arrays` are some of those that were found. */
void bt_blend_arrays(struct bt_kernel *k, LLVMValueRef function, const struct bt_list *arrays);
