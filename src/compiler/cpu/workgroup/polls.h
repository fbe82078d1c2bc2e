/* Makes every loop that may run long poll, so that it can be stopped or pre-empted.
 *
 *   before:  loop: ...; br loop
 *   after:   loop: if (word) { if (word > 0) answer(poll); if (word < 0) return; } ...; br loop
 *
 * It runs after the optimiser, so a poll hinders neither unrolling nor LLVM's own vectoriser, and
 * an unrolled loop polls once for all its copies.
 */
#pragma once

#include "compiler/lower/kernel.h"

#define BT_ANSWERS_POLL "bt.answers_poll" /* the flag of those calls */

/* For the function at whose start the builder stands, once it has been optimised. */
void bt_request_polls(struct bt_kernel *k, LLVMValueRef stop);

/* Likewise, for a function with the item function's parameters. Moves the builder. */
void bt_request_polls_in(struct bt_kernel *k, LLVMValueRef function);

/* Two passes. The first does for a scalar kernel's subroutines what the vectoriser does for their
 * vector forms. */
void bt_finish_scalar_subroutine(struct bt_kernel *k, LLVMValueRef function);
void bt_insert_polls(struct bt_kernel *k);
