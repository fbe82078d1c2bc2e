/* One load or store on its way to vector form. */
#pragma once

#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/vectorise/emitter/values.h"

struct bt_move {
    LLVMValueRef inst;
    struct bt_access access;
    LLVMValueRef *elements; /* a vector for each of a lane's elements: loaded, or to be stored */
};

/* Calls a masked load, store, gather or scatter. `stored` is NULL to load a `type`. */
LLVMValueRef bt_move_masked(struct bt_widener *w, const struct bt_move *move, LLVMTypeRef type,
                            LLVMValueRef stored, LLVMValueRef address, LLVMValueRef mask);

/* Loads or stores `*vector`. The mask may be NULL. */
void bt_move_at(struct bt_widener *w, const struct bt_move *move, LLVMTypeRef type,
                LLVMValueRef *vector, LLVMValueRef address, LLVMValueRef mask);

/* If so, and any of those bytes can be read, all of them can. */
LLVMValueRef bt_lies_in_one_page(LLVMBuilderRef b, LLVMValueRef address, unsigned size);

/* Inactive lanes repeat the last active one, so their accesses are harmless. */
LLVMValueRef bt_fill_inactive(struct bt_widener *w, LLVMValueRef vector);
