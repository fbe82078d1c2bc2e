#include "compiler/cpu/vectorise/memory/blocks.h"

#include "compiler/cpu/analysis/offsets.h"
#include "compiler/cpu/vectorise/memory/gather.h"
#include "compiler/cpu/x86/intrinsics.h"
#include "compiler/ir/debug_options.h"

enum { MAX_LOADS = 32 }; /* in one region, for the sake of the time to compile */

static unsigned block_bytes(const struct bt_widener *w, const struct bt_move *move)
{
    return w->target->permuted_bytes[move->access.element_bytes];
}

static unsigned lanes_that_share(const struct bt_widener *w, const struct bt_move *move)
{
    return BT_MIN(w->lanes, block_bytes(w, move) / move->access.element_bytes);
}

static bool is_worthwhile(const struct bt_widener *w, const struct bt_move *move)
{
    const struct bt_access *access = &move->access;
    return access->pattern == BT_CONTIGUOUS && access->element_count == 1 &&
           !bt_is_kind(access->element, LLVMPointerTypeKind) && bt_may_read_more(move->inst) &&
           block_bytes(w, move) != 0 &&
           !(w->target->gather_is_very_fast && access->element_bytes >= 4) &&
           bt_has_short_offsets(w->shapes, move->inst) && w->block_loads < MAX_LOADS &&
           !bt_is_skipped("border-blocks");
}

/* Gives each run of `count` lanes the value of its lane `which`. */
static LLVMValueRef share(struct bt_widener *w, LLVMValueRef vector, unsigned count, unsigned which)
{
    int *lanes = BT_NEW(int, w->lanes);
    for (unsigned i = 0; i < w->lanes; i++)
        lanes[i] = (int)(i - i % count + which);
    return bt_shuffle(w->b, vector, NULL, lanes, w->lanes);
}

bool bt_find_blocks(struct bt_widener *w, const struct bt_move *move, struct bt_blocks *blocks)
{
    if (!is_worthwhile(w, move))
        return false;
    w->block_loads++;
    LLVMBuilderRef b = w->b;
    unsigned size = block_bytes(w, move), bytes = move->access.element_bytes;
    unsigned count = lanes_that_share(w, move);
    struct bt_offsets from = bt_offsets_of(w, move->inst, 1);
    LLVMValueRef offsets = bt_fill_inactive(w, from.indices);
    LLVMValueRef base = LLVMBuildPtrToInt(b, from.base, bt_int_type(b, 32), "");
    LLVMValueRef low = LLVMBuildAdd(b, offsets, bt_splat(b, base, w->lanes), "");
    LLVMValueRef within = LLVMBuildAnd(b, low, bt_int_like(low, size - 1), "");
    LLVMValueRef starts = LLVMBuildSub(b, offsets, within, "");

    LLVMValueRef in_first = LLVMBuildICmp(b, LLVMIntEQ, starts, share(w, starts, count, 0), "");
    LLVMValueRef in_last =
        LLVMBuildICmp(b, LLVMIntEQ, starts, share(w, starts, count, count - 1), "");
    LLVMValueRef is_aligned =
        LLVMBuildIsNull(b, LLVMBuildAnd(b, low, bt_int_like(low, bytes - 1), ""), "");
    LLVMValueRef further = LLVMBuildOr(b, within, bt_int_like(low, size), "");
    LLVMValueRef places = LLVMBuildSelect(b, in_first, within, further, "");
    *blocks = (struct bt_blocks){
        from.base, starts, LLVMBuildUDiv(b, places, bt_int_like(low, bytes), ""),
        bt_all(w, LLVMBuildAnd(b, LLVMBuildOr(b, in_first, in_last, ""), is_aligned, ""))};
    return true;
}

void bt_load_from_blocks(struct bt_widener *w, const struct bt_move *move,
                         const struct bt_blocks *blocks)
{
    LLVMBuilderRef b = w->b;
    LLVMTypeRef word = bt_int_type(b, 8 * move->access.element_bytes);
    unsigned length = block_bytes(w, move) / move->access.element_bytes;
    unsigned count = lanes_that_share(w, move), pieces = w->lanes / count;
    LLVMValueRef places = LLVMBuildIntCast2(b, blocks->places, bt_wide_type(w, word), false, "");
    LLVMValueRef *found = BT_NEW(LLVMValueRef, pieces);
    for (unsigned i = 0; i < pieces; i++) {
        LLVMValueRef pair[2] = {0};
        for (unsigned end = 0; end < 2; end++) {
            LLVMValueRef lane = bt_i64(b, i * count + end * (count - 1));
            LLVMValueRef start = LLVMBuildExtractElement(b, blocks->starts, lane, "");
            bt_move_at(w, move, LLVMVectorType(word, length), &pair[end],
                       bt_offset(b, blocks->base, start), NULL);
            pair[end] = LLVMBuildFreeze(b, pair[end], "");
        }
        found[i] = bt_x86_permute(b, pair, 2,
                                  LLVMBuildFreeze(b, bt_slice(b, places, i * count, length), ""));
    }
    move->elements[0] =
        LLVMBuildBitCast(b, bt_slice(b, bt_concatenate(b, found, pieces), 0, w->lanes),
                         bt_wide_type(w, move->access.element), "");
}
