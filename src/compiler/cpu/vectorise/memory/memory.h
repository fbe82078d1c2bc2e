/* One load or store on its way to vector form. */
#pragma once

#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/vectorise/emitter/widener.h"

struct bt_move {
    LLVMValueRef inst;
    struct bt_access access;
    LLVMValueRef *elements; /* a vector for each of a lane's elements: loaded, or to be stored */
};

/* Gives a new memory operation what is known about which others `inst` cannot overlap. */
LLVMValueRef bt_inherit_aliasing(LLVMValueRef operation, LLVMValueRef inst);

/* Calls a masked load, store, gather or scatter. `stored` is NULL to load a `type`. */
LLVMValueRef bt_move_masked(struct bt_widener *w, const struct bt_move *move, LLVMTypeRef type,
                            LLVMValueRef stored, LLVMValueRef address, LLVMValueRef mask);

/* Loads or stores `*vector`. The mask may be NULL. */
void bt_move_at(struct bt_widener *w, const struct bt_move *move, LLVMTypeRef type,
                LLVMValueRef *vector, LLVMValueRef address, LLVMValueRef mask);

/* If so, and any of those bytes can be read, all of them can. */
LLVMValueRef bt_lies_in_one_page(LLVMBuilderRef b, LLVMValueRef address, unsigned size);

/* Each lane's value as a scalar. Inactive lanes repeat the last active one's. */
LLVMValueRef *bt_in_each_lane(struct bt_widener *w, LLVMValueRef value);

/* Serves for any addresses. `is_rare` asks for little code instead of speed. False means "use
 * bt_widen_per_lane()". */
bool bt_move_scattered(struct bt_widener *w, const struct bt_move *move, bool is_rare);

/* ---- gather.c ---- */

/* A uniform pointer under getelementptrs, with 0 for each index that varies. */
LLVMValueRef bt_shared_part_of(struct bt_widener *w, LLVMValueRef address);

void bt_move_by_hardware(struct bt_widener *w, const struct bt_move *move);

/* ---- table.c ---- */

LLVMValueRef bt_table_is_readable(struct bt_widener *w, const struct bt_move *move);
void bt_look_up(struct bt_widener *w, const struct bt_move *move);
