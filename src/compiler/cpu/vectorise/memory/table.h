/* Looks a small table up in registers.
 *
 *   before:  %x = load i8, ptr (%table + (%i & 63))
 *   after:   %x = permute(load <64 x i8>, ptr %table, %i)
 *
 * The table may be shorter than its index could reach. But an active lane reads some of it, so all
 * of that reach can be read if it lies within one page.
 */
#pragma once

#include "compiler/cpu/vectorise/memory/move.h"

LLVMValueRef bt_table_is_readable(struct bt_widener *w, const struct bt_move *move);

void bt_look_up(struct bt_widener *w, const struct bt_move *move);
