#include "compiler/cpu/vectorise/emitter/fork.h"

struct bt_fork bt_fork(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef condition)
{
    LLVMBasicBlockRef first = bt_new_block(w->b, ""), second = bt_new_block(w->b, "");
    unsigned count = bt_wide_part_count(w, LLVMTypeOf(inst));
    struct bt_fork fork = {.branch = LLVMBuildCondBr(w->b, condition, first, second),
                           .parts = BT_NEW(LLVMValueRef, count),
                           .part_count = count,
                           .mask = w->mask,
                           .after = bt_new_block(w->b, "")};
    LLVMPositionBuilderAtEnd(w->b, first);
    return fork;
}

struct bt_fork bt_fork_if_full(struct bt_widener *w, LLVMValueRef inst)
{
    struct bt_fork fork = bt_fork(w, inst, bt_all(w, w->mask));
    w->mask = NULL;
    return fork;
}

void bt_otherwise(struct bt_widener *w, struct bt_fork *fork)
{
    fork->end_of_first = LLVMGetInsertBlock(w->b);
    LLVMBuildBr(w->b, fork->after);
    LLVMPositionBuilderAtEnd(w->b, LLVMGetSuccessor(fork->branch, 1));
    w->mask = fork->mask;
}

void bt_rejoin(struct bt_widener *w, const struct bt_fork *fork, LLVMValueRef *parts)
{
    LLVMBasicBlockRef end_of_second = LLVMGetInsertBlock(w->b);
    LLVMBuildBr(w->b, fork->after);
    LLVMPositionBuilderAtEnd(w->b, fork->after);
    for (unsigned i = 0; i < fork->part_count; i++) {
        LLVMValueRef phi = LLVMBuildPhi(w->b, LLVMTypeOf(parts[i]), "");
        bt_add_incoming(phi, fork->parts[i], fork->end_of_first);
        bt_add_incoming(phi, parts[i], end_of_second);
        parts[i] = phi;
    }
}
