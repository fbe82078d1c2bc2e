#include "compiler/cpu/vectorise/memory/atomics.h"

#include "compiler/cpu/analysis/operations.h"
#include "compiler/cpu/vectorise/emitter/fork.h"
#include "compiler/cpu/vectorise/emitter/per_lane.h"
#include "compiler/cpu/vectorise/memory/scatter.h"
#include "compiler/ir/debug_options.h"

enum { MAX_UNROLLED_LANES = 16 };

static LLVMValueRef sums_before(struct bt_widener *w, LLVMValueRef terms)
{
    LLVMValueRef sums = terms;
    int *indices = BT_NEW(int, w->lanes);
    for (unsigned gap = 1; gap < w->lanes; gap *= 2) {
        for (unsigned i = 0; i < w->lanes; i++)
            indices[i] = (int)(i < gap ? w->lanes : i - gap);
        LLVMValueRef shifted = bt_shuffle(w->b, sums, bt_int_like(sums, 0), indices, w->lanes);
        sums = LLVMBuildAdd(w->b, sums, shifted, "");
    }
    return LLVMBuildSub(w->b, sums, terms, "");
}

/* The order of a sum of reals shows in its rounding, so they join the old value one by one. */
static void add_in_order(struct bt_widener *w, LLVMValueRef inst, const char *reduction,
                         LLVMValueRef terms)
{
    struct bt_update_loop loop = bt_begin_update(w->b, inst, bt_base_of(w, bt_address_of(inst)));
    bt_end_update(
        w->b, loop,
        bt_intrinsic(w->b, reduction, BT_TYPES(LLVMTypeOf(terms)), BT_VALUES(loop.old, terms)));
}

static void update_once(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    struct bt_reduction reduction = bt_atomic_reduction(inst);
    LLVMValueRef terms = bt_vector_of(w, LLVMGetOperand(inst, 1));
    if (w->mask)
        terms =
            LLVMBuildSelect(w->b, w->mask, terms, bt_splat(w->b, reduction.neutral, w->lanes), "");
    parts[0] = LLVMGetPoison(LLVMTypeOf(terms));
    if (LLVMGetAtomicRMWBinOp(inst) == LLVMAtomicRMWBinOpFAdd) {
        add_in_order(w, inst, reduction.intrinsic, terms);
        return;
    }
    LLVMValueRef operands[] = {
        bt_base_of(w, bt_address_of(inst)),
        bt_intrinsic(w->b, reduction.intrinsic, BT_TYPES(LLVMTypeOf(terms)), BT_VALUES(terms)),
    };
    LLVMValueRef first = bt_copy_with(w, inst, LLVMTypeOf(inst), operands);
    if (LLVMGetFirstUse(inst))
        parts[0] = LLVMBuildAdd(w->b, bt_splat(w->b, first, w->lanes), sums_before(w, terms), "");
}

/* Requires: no mask. */
static void update_in_turn(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    const LLVMValueRef *addresses = bt_in_each_lane(w, bt_address_of(inst));
    const LLVMValueRef *operands = bt_in_each_lane(w, LLVMGetOperand(inst, 1));
    LLVMValueRef *results = BT_NEW(LLVMValueRef, w->lanes);
    for (unsigned i = 0; i < w->lanes; i++)
        results[i] =
            bt_copy_with(w, inst, LLVMTypeOf(inst), (LLVMValueRef[]){addresses[i], operands[i]});
    parts[0] = bt_join_parts(w->b, bt_wide_type(w, LLVMTypeOf(inst)), results);
}

static void add_to_row(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    struct bt_move move = {.inst = inst};
    LLVMTypeRef type = bt_wide_type(w, LLVMTypeOf(inst));
    LLVMValueRef address = bt_base_of(w, bt_address_of(inst)), mask = bt_mask_or_all(w, w->mask);
    parts[0] = bt_move_masked(w, &move, type, NULL, address, mask);
    LLVMValueRef sums = LLVMBuildAdd(w->b, parts[0], bt_vector_of(w, LLVMGetOperand(inst, 1)), "");
    bt_move_masked(w, &move, type, sums, address, mask);
}

void bt_widen_atomic(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    /* A local atomic becomes a plain update, which costs less than an iteration of a loop. */
    bool unrolls = bt_space_of(bt_address_of(inst)) == BT_LOCAL && w->lanes <= MAX_UNROLLED_LANES &&
                   !bt_is_skipped("unroll-local-atomics");
    if (bt_combines_atomic(w->shapes, inst)) {
        update_once(w, inst, parts);
    } else if (bt_adds_to_local_row(w->shapes, inst)) {
        add_to_row(w, inst, parts);
    } else if (!unrolls) {
        bt_widen_per_lane(w, inst, parts);
    } else if (!w->mask) {
        update_in_turn(w, inst, parts);
    } else {
        struct bt_fork fork = bt_fork_if_full(w, inst);
        update_in_turn(w, inst, fork.parts);
        bt_otherwise(w, &fork);
        bt_widen_per_lane(w, inst, parts);
        bt_rejoin(w, &fork, parts);
    }
}
