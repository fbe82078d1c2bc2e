/* The loops of a work-item whose rounds can run side by side, one in each lane. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"

/* How a phi of the loop goes from one round to the next. */
struct bt_recurrence {
    enum { BT_COUNTER, BT_SHIFTER, BT_SUM } kind;
    LLVMValueRef phi, next;
    int64_t step;           /* of a counter, in bytes for a pointer; or the bits of a shift */
    struct bt_list partial; /* of a sum of reals: each value that it has within a round, in order */
};

struct bt_own_loop {
    struct bt_list blocks; /* in order, from the header to the latch */
    LLVMBasicBlockRef preheader, latch, exit;
    struct bt_list recurrences;
    struct bt_list inputs; /* its phis, and then what it uses of the code before it */
};

/* False unless it is an inner loop that only its latch leaves, and that hands on nothing but sums.
 * Requires: bt_canonicalise_flow(), and no vectors in phis. */
bool bt_analyse_own_loop(const struct bt_flow *flow, const struct bt_flow_node *node,
                         struct bt_own_loop *loop);

/* Whether one of the `partial` values adds something, and is not a choice between others. */
static inline bool bt_is_addition(LLVMValueRef partial)
{
    return !LLVMIsAPHINode(partial) && !LLVMIsASelectInst(partial);
}

/* For the function of one round: whether no lane writes what another reaches, leaving aside
 * the memory behind the parameter `own`. */
bool bt_rounds_are_independent(const struct bt_shapes *shapes, LLVMValueRef own);
