/* Where work-items run one at a time, the lanes can be the rounds of a work-item's own loop.
 * Kernels that were written for CPUs, with groups of one, have all their parallelism there.
 *
 *   before:  for (j = 0; j < n; j++) if (near(j)) sum += pull(j);
 *   after:   for (j = 0; j + 16 <= n; j += 16) {
 *                terms[0..15] = near(j..j + 15) ? pull(j..j + 15) : -0.0;
 *                for (lane = 0; lane < 16; lane++) sum += terms[lane];
 *            }
 *            the loop as it was, for the rest
 *
 * So a sum gets its terms in the order of the source, and rounds as it would have.
 */
#include "compiler/cpu/vectorise/rounds.h"

#include "compiler/cpu/analysis/cost.h"
#include "compiler/cpu/analysis/divergence.h"
#include "compiler/cpu/analysis/own_loops.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/cpu/vectorise/vectorise.h"

enum { MAX_TERMS = 32, MAX_BLOCKS = 64, MAX_LOOPS = 16, TERM_BYTES = sizeof(double) };
static const double worthwhile = 1.5, addition_in_order = 0.5;

struct widening {
    struct bt_kernel *k;
    LLVMBuilderRef b;
    struct bt_own_loop loop;
    unsigned lanes, term_count;
    LLVMValueRef round; /* takes the loop's inputs, then these two */
    LLVMValueRef lane, terms;
};

/* Each addition of the loop has a row of terms, with one for each lane. */
static LLVMValueRef term_address(const struct widening *w, LLVMValueRef terms, unsigned row,
                                 LLVMTypeRef type, LLVMValueRef lane)
{
    LLVMValueRef start = bt_offset(w->b, terms, bt_i64(w->b, row * w->lanes * TERM_BYTES));
    return LLVMBuildGEP2(w->b, type, start, &lane, 1, "");
}

/* ---- One round ---- */

/* A fused addition keeps its two factors apart, and takes a row for each. */
static unsigned rows_of(LLVMValueRef partial)
{
    return !bt_is_addition(partial) ? 0 : LLVMIsACallInst(partial) ? 2 : 1;
}

static LLVMValueRef term_of(LLVMBuilderRef b, const struct bt_list *partial, LLVMValueRef addition,
                            unsigned row)
{
    LLVMValueRef left = LLVMGetOperand(addition, 0), right = LLVMGetOperand(addition, 1);
    switch (bt_opcode(addition)) {
    case LLVMFAdd: return bt_list_has(partial, left) ? right : left;
    case LLVMFSub: return LLVMBuildFNeg(b, right, "");
    default: return row ? right : left;
    }
}

/* Follows the sum through the round, to find what one addition has given it by `last`. */
static LLVMValueRef given_by(LLVMBuilderRef b, const struct bt_list *partial, LLVMValueRef addition,
                             unsigned row, LLVMValueRef last)
{
    struct bt_map given = {0};
    BT_FOR_EACH (LLVMValueRef, value, *partial) {
        LLVMValueRef so_far = LLVMConstReal(LLVMTypeOf(value), row ? 0.0 : -0.0); /* no change */
        if (value_index > 0)
            LLVMPositionBuilderBefore(b, value);
        if (value == addition) {
            so_far = term_of(b, partial, addition, row);
        } else if (value_index > 0 && bt_is_addition(value)) {
            for (unsigned i = 0; i < bt_operand_count(value); i++)
                if (bt_map_get(&given, LLVMGetOperand(value, i)))
                    so_far = bt_map_get(&given, LLVMGetOperand(value, i));
        } else if (value_index > 0) {
            LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(value));
            for (unsigned i = 0; i < bt_operand_count(value); i++) {
                LLVMValueRef theirs = bt_map_get(&given, LLVMGetOperand(value, i));
                operands[i] = theirs ? theirs : LLVMGetOperand(value, i);
            }
            so_far = bt_insert_copy(b, value, operands);
            LLVMSetFastMathFlags(so_far, LLVMFastMathNone);
        }
        bt_map_set(&given, value, so_far);
    }
    return bt_map_get(&given, last);
}

/* `copies` are those of the sum's partial values. */
static void store_terms(struct widening *w, const struct bt_recurrence *sum, LLVMValueRef *copies)
{
    struct bt_list partial = {0};
    LLVMValueRef last = NULL;
    BT_FOR_EACH (LLVMValueRef, value, sum->partial) {
        bt_list_add(&partial, copies[value_index]);
        last = value == sum->next ? copies[value_index] : last;
    }
    BT_FOR_EACH (LLVMValueRef, value, sum->partial) {
        for (unsigned row = 0; row < rows_of(value); row++) {
            LLVMValueRef term = given_by(w->b, &partial, copies[value_index], row, last);
            LLVMPositionBuilderBefore(w->b,
                                      LLVMGetBasicBlockTerminator(LLVMGetLastBasicBlock(w->round)));
            bt_store(w->b, term,
                     term_address(w, w->terms, w->term_count++, LLVMTypeOf(term), w->lane), 1);
        }
    }
}

static void shift_by_lane(const struct widening *w, LLVMValueRef first)
{
    bt_position_at_start(w->b, LLVMGetEntryBasicBlock(w->round));
    LLVMValueRef own = LLVMBuildLShr(
        w->b, first, LLVMBuildIntCast2(w->b, w->lane, LLVMTypeOf(first), false, ""), "");
    LLVMReplaceAllUsesWith(first, own);
    LLVMSetOperand(own, 0, first);
}

static void copy_round(struct widening *w, struct bt_list *partial)
{
    const struct bt_own_loop *loop = &w->loop;
    unsigned count = loop->inputs.count;
    LLVMTypeRef *types = BT_NEW(LLVMTypeRef, count + 2);
    BT_FOR_EACH (LLVMValueRef, input, loop->inputs)
        types[input_index] = LLVMTypeOf(input);
    types[count] = bt_int_type(w->b, 64);
    types[count + 1] = bt_pointer_type(w->b, BT_PRIVATE);
    LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetBuilderContext(w->b));
    w->round =
        LLVMAddFunction(w->k->module, "", LLVMFunctionType(nothing, types, count + 2, false));
    w->lane = LLVMGetParam(w->round, count);
    w->terms = LLVMGetParam(w->round, count + 1);
    bt_configure_function(w->k->machine, w->round);

    BT_FOR_EACH (struct bt_recurrence *, r, loop->recurrences)
        BT_FOR_EACH (LLVMValueRef, value, r->partial)
            bt_list_add(partial, value);
    bt_copy_round(w->round, (LLVMBasicBlockRef *)loop->blocks.items, loop->blocks.count,
                  (LLVMValueRef *)loop->inputs.items, count, (LLVMValueRef *)partial->items,
                  partial->count);
}

static const struct bt_shapes *shapes_of_round(const struct widening *w)
{
    struct bt_shape *parameters = BT_NEW(struct bt_shape, LLVMCountParams(w->round));
    BT_FOR_EACH (struct bt_recurrence *, r, w->loop.recurrences)
        parameters[r_index].stride = r->kind == BT_COUNTER ? r->step : 0;
    parameters[w->loop.inputs.count].stride = 1;
    struct bt_shape_options options = {
        .lanes = w->lanes, .parameters = parameters, .small_buffers = w->k->has_small_buffers};
    bt_canonicalise_flow(w->k->machine, w->round);
    return bt_analyse_shapes(w->round, &options);
}

/* Returns the function for a vector of rounds, or NULL if that would be wrong or slow. */
static LLVMValueRef widen_round(struct widening *w, struct bt_callees *callees)
{
    const struct bt_subtarget *target = w->k->cpu->target;
    struct bt_list partial = {0};
    copy_round(w, &partial);
    double alone = bt_estimate_scalar(target, w->round);
    LLVMValueRef *copies = (LLVMValueRef *)partial.items;
    BT_FOR_EACH (struct bt_recurrence *, r, w->loop.recurrences) {
        if (r->kind == BT_SHIFTER)
            shift_by_lane(w, LLVMGetParam(w->round, r_index));
        if (r->kind == BT_SUM) {
            store_terms(w, r, copies);
            copies += r->partial.count;
        }
    }
    bt_run_function_passes(w->k->machine, w->round, "instsimplify,adce");

    const struct bt_shapes *shapes = shapes_of_round(w);
    if (w->term_count > MAX_TERMS || !bt_rounds_are_independent(shapes, w->terms))
        return NULL;
    bt_merge_accesses(w->k, w->round, shapes);
    shapes = shapes_of_round(w);
    double cost =
        bt_estimate_vector(target, shapes).cost + addition_in_order * w->term_count * w->lanes;
    if (alone * w->lanes < worthwhile * cost && !(w->k->variant->flags & BT_VARIANT_VECTOR))
        return NULL;
    LLVMValueRef wide = bt_vectorise(target, w->round, shapes, NULL, callees);
    bt_add_attribute(wide, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return wide;
}

/* ---- The loop around it ---- */

static void add_terms(const struct widening *w, LLVMValueRef terms, LLVMValueRef *values)
{
    LLVMBuilderRef b = w->b;
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        unsigned row = 0;
        BT_FOR_EACH (struct bt_recurrence *, r, w->loop.recurrences) {
            BT_FOR_EACH (LLVMValueRef, value, r->partial) {
                LLVMTypeRef type = LLVMTypeOf(value);
                LLVMValueRef *sum = &values[r_index], term[2];
                for (unsigned i = 0; i < rows_of(value); i++)
                    term[i] =
                        bt_load(b, type, term_address(w, terms, row++, type, bt_i64(b, lane)), 1);
                if (rows_of(value) == 1)
                    *sum = LLVMBuildFAdd(b, *sum, term[0], "");
                if (rows_of(value) == 2)
                    *sum = bt_intrinsic(b, "llvm.fmuladd", BT_TYPES(type),
                                        BT_VALUES(term[0], term[1], *sum));
            }
        }
    }
}

/* Takes the phis' values from before a vector of rounds to after it. */
static void run_vector(const struct widening *w, LLVMValueRef wide, LLVMValueRef *values)
{
    LLVMBuilderRef b = w->b;
    unsigned count = w->loop.inputs.count;
    LLVMValueRef terms =
        bt_variable(b, LLVMArrayType2(bt_int_type(b, 8), w->term_count * w->lanes * TERM_BYTES));
    LLVMSetAlignment(terms, BT_CACHE_LINE);
    LLVMValueRef *args = BT_NEW(LLVMValueRef, count + 2);
    BT_FOR_EACH (LLVMValueRef, input, w->loop.inputs)
        args[input_index] = input_index < w->loop.recurrences.count ? values[input_index] : input;
    args[count] = bt_i64(b, 0);
    args[count + 1] = terms;
    bt_call(b, wide, args, count + 2);

    add_terms(w, terms, values);
    BT_FOR_EACH (struct bt_recurrence *, r, w->loop.recurrences) {
        LLVMValueRef *value = &values[r_index];
        if (r->kind == BT_COUNTER)
            *value = bt_advance(b, *value, bt_i64(b, r->step * w->lanes));
        if (r->kind == BT_SHIFTER)
            *value = LLVMBuildLShr(b, *value, bt_int_like(*value, w->lanes), "");
    }
}

static void run_vectors_first(const struct widening *w, LLVMValueRef wide, LLVMValueRef rounds)
{
    LLVMBuilderRef b = w->b;
    const struct bt_own_loop *loop = &w->loop;
    LLVMBasicBlockRef header = loop->blocks.items[0];
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(loop->preheader));
    LLVMPositionBuilderAtEnd(b, loop->preheader);
    LLVMValueRef in_vectors = LLVMBuildAnd(b, rounds, bt_i64(b, -(int64_t)w->lanes), "");
    LLVMBasicBlockRef start = bt_new_block(b, "rounds");
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, in_vectors, ""), header, start);

    LLVMPositionBuilderAtEnd(b, start);
    struct bt_counted_loop vectors = bt_begin_loop(b);
    unsigned count = loop->recurrences.count;
    LLVMValueRef *phis = BT_NEW(LLVMValueRef, count), *values = BT_NEW(LLVMValueRef, count);
    BT_FOR_EACH (struct bt_recurrence *, r, loop->recurrences) {
        values[r_index] = phis[r_index] = LLVMBuildPhi(b, LLVMTypeOf(r->phi), "");
        bt_add_incoming(phis[r_index], bt_incoming_from(r->phi, loop->preheader), start);
    }
    run_vector(w, wide, values);
    for (unsigned i = 0; i < count; i++)
        bt_add_incoming(phis[i], values[i], vectors.head);
    bt_end_loop(b, vectors, w->lanes, in_vectors);

    LLVMBasicBlockRef after = LLVMGetInsertBlock(b);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, in_vectors, rounds, ""), loop->exit, header);
    struct bt_map results = {0};
    BT_FOR_EACH (struct bt_recurrence *, r, loop->recurrences) {
        bt_add_incoming(r->phi, values[r_index], after);
        bt_map_set(&results, r->next, values[r_index]);
    }
    BT_FOR_PHIS (phi, loop->exit) {
        LLVMValueRef value = bt_incoming_from(phi, loop->latch);
        bt_add_incoming(phi, bt_map_get(&results, value) ? bt_map_get(&results, value) : value,
                        after);
    }
}

/* LLVM itself vectorises a loop without branches or sums of reals. */
static bool is_for_llvm(const struct bt_own_loop *loop)
{
    BT_FOR_EACH (struct bt_recurrence *, r, loop->recurrences)
        if (r->kind != BT_COUNTER)
            return false;
    return loop->blocks.count == 1;
}

static bool try_loop(struct widening *w, struct bt_callees *callees)
{
    if (is_for_llvm(&w->loop) || w->loop.blocks.count > MAX_BLOCKS)
        return false;
    LLVMBasicBlockRef header = w->loop.blocks.items[0];
    LLVMValueRef rounds = bt_count_rounds(header, w->lanes);
    if (!rounds)
        return false;
    LLVMValueRef wide = widen_round(w, callees);
    LLVMDeleteFunction(w->round);
    if (!wide)
        return false;
    bt_remark_at(w->k, LLVMGetBasicBlockTerminator(w->loop.latch),
                 "%u rounds of a loop run side by side", w->lanes);
    run_vectors_first(w, wide, rounds);
    return true;
}

static bool has_loop(LLVMValueRef function)
{
    struct bt_map seen = {0};
    struct bt_list blocks = bt_blocks_in_order(function);
    BT_FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        bt_map_add(&seen, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            if (bt_map_get(&seen, LLVMGetSuccessor(end, i)))
                return true;
    }
    return false;
}

void bt_vectorise_rounds(struct bt_kernel *k, struct bt_region *region, struct bt_callees *callees)
{
    if (!has_loop(region->function) || bt_has_irreducible_cycle(region->function))
        return;
    LLVMValueRef copy = bt_clone_function(region->function);
    bt_scalarise(k->machine, copy);
    bt_canonicalise_flow(k->machine, copy);

    /* All are analysed first, since the flow is no longer right after a change. */
    const struct bt_flow *flow = bt_analyse_flow(copy);
    struct widening *loops = BT_NEW(struct widening, MAX_LOOPS);
    unsigned count = 0;
    BT_FOR_EACH (struct bt_flow_node *, node, flow->nodes) {
        if (count == MAX_LOOPS)
            continue;
        loops[count] = (struct widening){.k = k, .b = k->b, .lanes = k->cpu->lanes};
        count += bt_analyse_own_loop(flow, node, &loops[count].loop);
    }
    bool any = false;
    for (unsigned i = 0; i < count; i++)
        any |= try_loop(&loops[i], callees);
    LLVMDeleteFunction(any ? region->function : copy);
    if (any)
        region->function = copy;
}
