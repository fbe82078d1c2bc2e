#include "compiler/cpu/vectorise/memory/memory.h"

#include "compiler/cpu/analysis/offsets.h"
#include "compiler/cpu/vectorise/emitter/fork.h"
#include "compiler/cpu/vectorise/emitter/per_lane.h"
#include "compiler/cpu/vectorise/memory/blocks.h"
#include "compiler/cpu/vectorise/memory/scatter.h"
#include "compiler/cpu/vectorise/memory/table.h"
#include "compiler/ir/debug_options.h"

#include <stdlib.h>
#include <string.h>

/* Moves a vector to or from `first` elements past the first lane's address. */
static void move_vector(struct bt_widener *w, const struct bt_move *move, LLVMValueRef *vector,
                        int64_t first, LLVMValueRef mask)
{
    LLVMTypeRef type = bt_wide_type(w, move->access.element);
    LLVMValueRef address = bt_offset(w->b, bt_base_of(w, bt_address_of(move->inst)),
                                     bt_i64(w->b, first * move->access.element_bytes));
    bt_move_at(w, move, type, vector, address, mask);
}

static LLVMValueRef reverse(struct bt_widener *w, LLVMValueRef vector)
{
    return vector ? bt_pick(w->b, vector, (int)w->lanes - 1, -1, w->lanes) : NULL;
}

static void move_reversed(struct bt_widener *w, const struct bt_move *move, LLVMValueRef mask)
{
    bool is_load = LLVMIsALoadInst(move->inst);
    LLVMValueRef vector = is_load ? NULL : reverse(w, move->elements[0]);
    move_vector(w, move, &vector, 1 - (int64_t)w->lanes, reverse(w, mask));
    if (is_load)
        move->elements[0] = reverse(w, vector);
}

/* The mask for the `index`th vector of a run of records. */
static LLVMValueRef mask_of_records(struct bt_widener *w, const struct bt_move *move,
                                    LLVMValueRef mask, unsigned index)
{
    unsigned length = move->access.record_length, used = move->access.element_count;
    /* Gaps between the records of active lanes can be read, but not the one after the last. */
    bool ends_in_time = (index + 1) * w->lanes <= (w->lanes - 1) * length + used;
    bool may_touch_gaps = used == length || (LLVMIsALoadInst(move->inst) && ends_in_time);
    if (!mask && may_touch_gaps)
        return NULL;
    int *lanes = BT_NEW(int, w->lanes);
    for (unsigned i = 0, at = index * w->lanes; i < w->lanes; i++, at++)
        lanes[i] = (int)(at % length < used ? at / length : w->lanes);
    mask = bt_mask_or_all(w, mask);
    return bt_shuffle(w->b, mask, LLVMConstNull(LLVMTypeOf(mask)), lanes, w->lanes);
}

static void move_interleaved(struct bt_widener *w, const struct bt_move *move, LLVMValueRef mask)
{
    unsigned length = move->access.record_length, used = move->access.element_count;
    LLVMValueRef *vectors = BT_NEW(LLVMValueRef, length);
    if (LLVMIsAStoreInst(move->inst)) {
        for (unsigned i = 0; i < length; i++)
            vectors[i] = i < used ? move->elements[i] : LLVMGetPoison(LLVMTypeOf(vectors[0]));
        bt_interleave(w->b, vectors, length, move->access.block_length);
    }
    for (unsigned i = 0; i < length; i++)
        move_vector(w, move, &vectors[i], i * w->lanes, mask_of_records(w, move, mask, i));
    if (LLVMIsALoadInst(move->inst)) {
        bt_deinterleave(w->b, vectors, length, move->access.block_length);
        memcpy(move->elements, vectors, used * sizeof *vectors);
    }
}

/* Of several stores to one address the last lane's stays, as on the scalar path. */
static void move_at_one_address(struct bt_widener *w, const struct bt_move *move)
{
    LLVMBuilderRef b = w->b;
    LLVMValueRef last = bt_last_lane(w);
    for (unsigned i = 0; i < move->access.element_count; i++) {
        LLVMValueRef address = bt_offset(b, bt_base_of(w, bt_address_of(move->inst)),
                                         bt_i64(b, i * move->access.element_bytes));
        LLVMValueRef *vector = &move->elements[i];
        LLVMValueRef operation =
            LLVMIsALoadInst(move->inst)
                ? bt_load(b, move->access.element, address, 1)
                : bt_store(b, LLVMBuildExtractElement(b, *vector, last, ""), address, 1);
        bt_inherit_aliasing(operation, move->inst);
        if (LLVMIsALoadInst(move->inst))
            *vector = bt_splat(b, operation, w->lanes);
    }
}

static void move_aos(struct bt_widener *w, const struct bt_move *move, LLVMValueRef mask)
{
    LLVMTypeRef type = bt_accessed_type(move->inst), wide = bt_wide_part_type(w, type, 0);
    LLVMValueRef address = bt_base_of(w, bt_address_of(move->inst));
    if (move->access.pattern == BT_SAME_ADDRESS)
        move->elements[0] = bt_repeat(
            w->b, bt_inherit_aliasing(bt_load(w->b, type, address, 1), move->inst), w->lanes);
    else
        bt_move_at(w, move, wide, move->elements, address, mask ? bt_spread(w, mask, wide) : NULL);
}

static bool is_packed(const struct bt_move *move)
{
    return move->access.element != bt_scalar_type(bt_accessed_type(move->inst));
}

static void deliver(struct bt_widener *w, const struct bt_move *move, LLVMValueRef *parts)
{
    LLVMTypeRef type = LLVMTypeOf(move->inst);
    if (LLVMIsAStoreInst(move->inst))
        return;
    if (w->shapes->options.is_aos)
        parts[0] = LLVMBuildBitCast(w->b, move->elements[0], bt_wide_part_type(w, type, 0), "");
    else if (is_packed(move))
        bt_unpack(w, move->elements[0], bt_scalar_type(type), parts, bt_element_count(type));
    else
        memcpy(parts, move->elements, bt_element_count(type) * sizeof *parts);
}

static void move_by_pattern(struct bt_widener *w, const struct bt_move *move, LLVMValueRef *parts)
{
    LLVMValueRef mask = move->access.takes_mask ? w->mask : NULL;
    if (move->access.is_aos)
        move_aos(w, move, mask);
    else if (move->access.pattern == BT_TABLE)
        bt_look_up(w, move);
    else if (move->access.pattern == BT_SAME_ADDRESS)
        move_at_one_address(w, move);
    else if (move->access.pattern == BT_CONTIGUOUS)
        move_vector(w, move, move->elements, 0, mask);
    else if (move->access.pattern == BT_REVERSED)
        move_reversed(w, move, mask);
    else
        move_interleaved(w, move, mask);
    deliver(w, move, parts);
}

static void move_anywhere(struct bt_widener *w, const struct bt_move *move, bool is_rare,
                          LLVMValueRef *parts)
{
    if (move->access.is_aos) {
        bt_move_aos_rows(w, move);
    } else if (!bt_move_scattered(w, move, is_rare)) {
        bt_widen_per_lane(w, move->inst, parts);
        return;
    }
    deliver(w, move, parts);
}

static void move_directly(struct bt_widener *w, const struct bt_move *move, LLVMValueRef *parts)
{
    if (move->access.pattern == BT_SCATTERED)
        move_anywhere(w, move, false, parts);
    else
        move_by_pattern(w, move, parts);
}

/* Without mask registers, these are several times as fast when they need no mask. */
static bool is_slowed_by_mask(const struct bt_widener *w, const struct bt_move *move)
{
    const struct bt_access *access = &move->access;
    if (!w->mask || w->target->has_mask_registers || bt_is_skipped("full-mask-paths"))
        return false;
    if (access->pattern == BT_SCATTERED)
        return !access->uses_hardware &&
               bt_shape_of(w->shapes, bt_address_of(move->inst)).certainty == BT_PROVEN;
    return access->pattern != BT_SAME_ADDRESS && access->takes_mask && !access->mask_is_free;
}

static void move_as_classified(struct bt_widener *w, const struct bt_move *move,
                               LLVMValueRef *parts)
{
    if (is_slowed_by_mask(w, move)) {
        struct bt_fork fork = bt_fork_if_full(w, move->inst);
        move_directly(w, move, fork.parts);
        bt_otherwise(w, &fork);
        move_directly(w, move, parts);
        bt_rejoin(w, &fork, parts);
    } else {
        move_directly(w, move, parts);
    }
}

/* A load may also read for its inactive lanes, from a page that an active one reads. */
static LLVMValueRef needs_no_mask(struct bt_widener *w, const struct bt_move *move)
{
    LLVMValueRef address = bt_address_of(move->inst), is_full = bt_all(w, w->mask);
    if (!bt_may_read_more(move->inst) || bt_is_skipped("read-within-page"))
        return is_full;
    int64_t stride = bt_shape_of(w->shapes, address).stride;
    LLVMValueRef lowest = bt_value_in_lane(w, address, bt_i64(w->b, stride < 0 ? w->lanes - 1 : 0));
    return LLVMBuildOr(w->b, is_full, bt_lies_in_one_page(w->b, lowest, llabs(stride) * w->lanes),
                       "");
}

/* NULL if the pattern always holds. */
static LLVMValueRef pattern_holds(struct bt_widener *w, const struct bt_move *move)
{
    const struct bt_access *access = &move->access;
    if (access->pattern == BT_SCATTERED)
        return NULL;
    if (access->pattern == BT_TABLE)
        return bt_table_is_readable(w, move);

    bool lacks_mask = w->mask && !access->takes_mask && access->pattern != BT_SAME_ADDRESS;
    return bt_and(w->b, bt_wide_of(w, bt_address_of(move->inst))->guard,
                  lacks_mask ? needs_no_mask(w, move) : NULL);
}

static void move_without_pattern(struct bt_widener *w, const struct bt_move *move, bool is_rare,
                                 LLVMValueRef *parts)
{
    struct bt_blocks blocks;
    if (!is_rare || !bt_find_blocks(w, move, &blocks)) {
        move_anywhere(w, move, is_rare, parts);
        return;
    }
    struct bt_fork fork = bt_fork(w, move->inst, blocks.suffice);
    bt_load_from_blocks(w, move, &blocks);
    deliver(w, move, fork.parts);
    bt_otherwise(w, &fork);
    move_anywhere(w, move, true, parts);
    bt_rejoin(w, &fork, parts);
}

static void move_either_way(struct bt_widener *w, const struct bt_move *move, LLVMValueRef holds,
                            LLVMValueRef *parts)
{
    /* A table that spans two pages does so for the whole launch. */
    bool slow_is_rare = move->access.certainty != BT_POSSIBLE && move->access.pattern != BT_TABLE;
    struct bt_fork fork = bt_fork(w, move->inst, holds);
    if (slow_is_rare)
        bt_expect(fork.branch, true);
    move_as_classified(w, move, fork.parts);
    bt_otherwise(w, &fork);
    move_without_pattern(w, move, slow_is_rare, parts);
    bt_rejoin(w, &fork, parts);
}

void bt_widen_access(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    struct bt_move move = {inst, bt_classify_access(w->target, w->shapes, inst), NULL};
    if (move.access.pattern == BT_PER_LANE) {
        bt_widen_per_lane(w, inst, parts);
        return;
    }
    move.elements = BT_NEW(LLVMValueRef, move.access.element_count);
    if (LLVMIsAStoreInst(inst)) {
        const LLVMValueRef *stored = bt_parts_of(w, LLVMGetOperand(inst, 0));
        if (move.access.is_aos)
            move.elements[0] = stored[0];
        else if (w->shapes->options.is_aos)
            move.elements[0] = LLVMBuildBitCast(w->b, LLVMBuildFreeze(w->b, stored[0], ""),
                                                bt_wide_type(w, move.access.element), "");
        else if (is_packed(&move))
            move.elements[0] =
                bt_pack(w, stored, bt_element_count(bt_accessed_type(inst)), move.access.element);
        else
            memcpy(move.elements, stored, move.access.element_count * sizeof *stored);
    }
    LLVMValueRef holds = pattern_holds(w, &move);
    if (holds)
        move_either_way(w, &move, holds, parts);
    else
        move_as_classified(w, &move, parts);
}
