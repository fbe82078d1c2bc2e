/* Two ways of running one instruction, between which a test of the whole vector chooses.
 *
 *     struct bt_fork fork = bt_fork(w, inst, condition);
 *     ...emit the first way, and fill fork.parts...
 *     bt_otherwise(w, &fork);
 *     ...emit the second, and fill `parts`...
 *     bt_rejoin(w, &fork, parts);
 */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

struct bt_fork {
    LLVMValueRef branch;
    LLVMValueRef *parts; /* of the first way's result */
    unsigned part_count;
    LLVMValueRef mask; /* as it was before the first way */
    LLVMBasicBlockRef end_of_first, after;
};

struct bt_fork bt_fork(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef condition);

/* Its first way is for when all lanes are active, as they mostly are under a test of bounds. That
 * way has no mask. Requires a mask. */
struct bt_fork bt_fork_if_full(struct bt_widener *w, LLVMValueRef inst);

void bt_otherwise(struct bt_widener *w, struct bt_fork *fork);
void bt_rejoin(struct bt_widener *w, const struct bt_fork *fork, LLVMValueRef *parts);
