#include "compiler/cpu/vectorise/memory/scatter.h"

#include "compiler/cpu/vectorise/memory/gather.h"

/* In one region. More would take seconds to compile, and overflow the instruction cache. */
enum { MAX_UNROLLED_ACCESSES = 2048 };

/* The one operand through which a step of an address calculation varies, or NULL. */
static LLVMValueRef varying_source(const struct bt_widener *w, LLVMValueRef step)
{
    LLVMOpcode opcode = bt_opcode(step);
    if (opcode != LLVMGetElementPtr && opcode != LLVMSExt && opcode != LLVMZExt &&
        opcode != LLVMAddrSpaceCast)
        return NULL;
    LLVMValueRef source = NULL;
    for (unsigned i = 0; i < bt_operand_count(step); i++) {
        if (bt_is_uniform(w->shapes, LLVMGetOperand(step, i)))
            continue;
        if (source)
            return NULL;
        source = LLVMGetOperand(step, i);
    }
    return source;
}

/* Only the narrow index leaves a vector; the rest of the calculation folds into the access. */
LLVMValueRef *bt_in_each_lane(struct bt_widener *w, LLVMValueRef value)
{
    LLVMValueRef *lanes = BT_NEW(LLVMValueRef, w->lanes), source = varying_source(w, value);
    if (!w->mask && bt_shape_of(w->shapes, value).certainty == BT_PROVEN) {
        for (unsigned lane = 0; lane < w->lanes; lane++)
            lanes[lane] = bt_value_in_lane(w, value, bt_i64(w->b, lane));
        return lanes;
    }
    if (!source) {
        bt_split_parts(w->b, bt_fill_inactive(w, bt_vector_of(w, value)), lanes);
        return lanes;
    }
    const LLVMValueRef *sources = bt_in_each_lane(w, source);
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(value));
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        for (unsigned i = 0; i < bt_operand_count(value); i++) {
            LLVMValueRef operand = LLVMGetOperand(value, i);
            operands[i] = operand == source ? sources[lane] : bt_base_of(w, operand);
        }
        lanes[lane] = bt_copy_with(w, value, LLVMTypeOf(value), operands);
    }
    return lanes;
}

/* A lane's elements are its row. Laid end to end, the rows are interleaved records. */
static void load_rows(struct bt_widener *w, const struct bt_move *move, LLVMValueRef *addresses)
{
    unsigned count = move->access.element_count;
    LLVMTypeRef element = move->access.element;
    LLVMValueRef *rows = BT_NEW(LLVMValueRef, w->lanes);
    for (unsigned i = 0; i < w->lanes; i++)
        rows[i] = bt_inherit_aliasing(
            bt_load(w->b, count == 1 ? element : LLVMVectorType(element, count), addresses[i], 1),
            move->inst);
    if (count == 1) {
        move->elements[0] = bt_join_parts(w->b, bt_wide_type(w, element), rows);
        return;
    }
    bool rows_fill_vectors = w->lanes % count == 0;
    LLVMValueRef all = rows_fill_vectors ? NULL : bt_concatenate(w->b, rows, w->lanes);
    for (unsigned i = 0, each = w->lanes / count; i < count; i++)
        move->elements[i] = rows_fill_vectors ? bt_concatenate(w->b, rows + i * each, each)
                                              : bt_slice(w->b, all, i * w->lanes, w->lanes);
    bt_deinterleave(w->b, move->elements, count, move->access.block_length);
}

static void store_rows(struct bt_widener *w, const struct bt_move *move, LLVMValueRef *addresses)
{
    unsigned count = move->access.element_count;
    LLVMValueRef *records = BT_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        records[i] = bt_fill_inactive(w, move->elements[i]);
    bt_interleave(w->b, records, count, move->access.block_length);
    LLVMValueRef all = w->lanes % count == 0 ? NULL : bt_concatenate(w->b, records, count);
    for (unsigned i = 0, at = 0; i < w->lanes; i++, at += count) {
        LLVMValueRef row;
        if (count == 1)
            row = LLVMBuildExtractElement(w->b, records[0], bt_i64(w->b, i), "");
        else if (all)
            row = bt_slice(w->b, all, at, count);
        else
            row = bt_slice(w->b, records[at / w->lanes], at % w->lanes, count);
        bt_inherit_aliasing(bt_store(w->b, row, addresses[i], 1), move->inst);
    }
}

bool bt_move_scattered(struct bt_widener *w, const struct bt_move *move, bool is_rare)
{
    const struct bt_subtarget *target = w->target;
    bool is_load = LLVMIsALoadInst(move->inst);
    bool hardware_can =
        move->access.element_bytes >= 4 && (is_load ? target->has_gather : target->has_scatter);
    bool must_be_short = is_rare || w->unrolled_accesses >= MAX_UNROLLED_ACCESSES;
    if (move->access.uses_hardware || (hardware_can && must_be_short)) {
        bt_move_by_hardware(w, move);
        return true;
    }
    /* A loop over the lanes knows only the SoA layout. */
    if (must_be_short && !(w->shapes->options.is_aos && bt_involves_vectors(move->inst)))
        return false;
    w->unrolled_accesses += w->lanes;
    (is_load ? load_rows : store_rows)(w, move, bt_in_each_lane(w, bt_address_of(move->inst)));
    return true;
}

void bt_move_aos_rows(struct bt_widener *w, const struct bt_move *move)
{
    LLVMBuilderRef b = w->b;
    LLVMTypeRef type = bt_accessed_type(move->inst);
    unsigned count = bt_element_count(type);
    bool is_load = LLVMIsALoadInst(move->inst);
    LLVMValueRef *addresses = bt_in_each_lane(w, bt_address_of(move->inst));
    LLVMValueRef *rows = BT_NEW(LLVMValueRef, w->lanes);

    /* Inactive lanes store to a variable that nobody reads. */
    LLVMValueRef nowhere = NULL;
    if (!is_load && w->mask)
        nowhere = LLVMBuildPointerCast(b, bt_variable(b, type), LLVMTypeOf(addresses[0]), "");
    for (unsigned i = 0; i < w->lanes; i++) {
        LLVMValueRef address = addresses[i];
        if (nowhere)
            address = LLVMBuildSelect(b, LLVMBuildExtractElement(b, w->mask, bt_i64(b, i), ""),
                                      address, nowhere, "");
        if (!is_load)
            rows[i] = bt_slice(b, move->elements[0], i * count, count);
        bt_move_at(w, move, type, &rows[i], address, NULL);
    }
    if (is_load)
        move->elements[0] = bt_concatenate(b, rows, w->lanes);
}
