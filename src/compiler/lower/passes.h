/* The passes that turn a kernel into one function of a work-item. Each is described at the top of
 * its own file. */
#pragma once

#include "compiler/lower/kernel.h"

void bt_link_library(struct bt_kernel *k);
void bt_make_item_function(struct bt_kernel *k);
void bt_retarget(struct bt_kernel *k);
void bt_make_division_safe(struct bt_kernel *k);
void bt_plan_inlining(struct bt_kernel *k);
void bt_inline(struct bt_kernel *k);
void bt_lower_primitives(struct bt_kernel *k);
void bt_annotate_aliasing(struct bt_kernel *k, LLVMValueRef function);
void bt_promote_volatile_ids(struct bt_kernel *k);
void bt_unroll_private_loops(struct bt_kernel *k, LLVMValueRef function);
