/* Emits loads and stores whose addresses follow no pattern: as the processor's gathers and scatters
 * where those are fast, and otherwise lane by lane without a branch. */
#pragma once

#include "compiler/cpu/vectorise/memory/move.h"

/* Each lane's value as a scalar. Inactive lanes repeat the last active one's. */
LLVMValueRef *bt_in_each_lane(struct bt_widener *w, LLVMValueRef value);

/* Serves for any addresses. `is_rare` asks for little code instead of speed. False means "use
 * bt_widen_per_lane()". */
bool bt_move_scattered(struct bt_widener *w, const struct bt_move *move, bool is_rare);

/* Loads or stores `move->elements[0]`, an AoS vector, lane by lane. */
void bt_move_aos_rows(struct bt_widener *w, const struct bt_move *move);
