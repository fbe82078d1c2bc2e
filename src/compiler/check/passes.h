/* The passes of checked mode that serve any target. Each is described at the top of its own file.
 */
#pragma once

#include "compiler/lower/kernel.h"

/* In this order: before the built-ins are linked, in place of bt_plan_inlining() and bt_inline(),
 * and before bt_lower_primitives(). */
void bt_mark_own_code(struct bt_kernel *k);
void bt_inline_for_checks(struct bt_kernel *k);
void bt_insert_checks(struct bt_kernel *k);

/* After an optimiser. */
void bt_prune_checks(struct bt_kernel *k, LLVMValueRef function);
