#include "compiler/cpu/vectorise/memory/gather.h"

#include "compiler/cpu/analysis/offsets.h"

LLVMValueRef bt_shared_part_of(struct bt_widener *w, LLVMValueRef address)
{
    if (bt_is_uniform(w->shapes, address))
        return bt_base_of(w, address);
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(address));
    operands[0] = bt_shared_part_of(w, LLVMGetOperand(address, 0));
    for (unsigned i = 1; i < bt_operand_count(address); i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        operands[i] =
            bt_is_uniform(w->shapes, index) ? bt_base_of(w, index) : bt_int_like(index, 0);
    }
    LLVMValueRef part = bt_copy_with(w, address, LLVMTypeOf(address), operands);
    bt_drop_poison_flags(part);
    return part;
}

static struct bt_offsets add_up_terms(struct bt_widener *w, LLVMValueRef address, unsigned unit)
{
    LLVMTypeRef words = bt_wide_type(w, bt_int_type(w->b, 32));
    struct bt_offsets offsets = {bt_shared_part_of(w, address), LLVMConstNull(words), unit};
    for (LLVMValueRef gep = address; !bt_is_uniform(w->shapes, gep); gep = LLVMGetOperand(gep, 0)) {
        for (unsigned i = 1; i < bt_operand_count(gep); i++) {
            bool is_field;
            int64_t scale = bt_gep_scale(gep, i, &is_field);
            if (bt_is_uniform(w->shapes, LLVMGetOperand(gep, i)))
                continue;
            if (scale % unit != 0)
                return add_up_terms(w, address, 1);
            LLVMValueRef index = bt_vector_of(w, LLVMGetOperand(gep, i));
            index = LLVMBuildIntCast2(w->b, index, words, true, "");
            index = LLVMBuildMul(w->b, index, bt_int_like(index, scale / unit), "");
            offsets.indices = LLVMBuildAdd(w->b, offsets.indices, index, "");
        }
    }
    return offsets;
}

struct bt_offsets bt_offsets_of(struct bt_widener *w, LLVMValueRef inst, unsigned unit)
{
    LLVMValueRef address = bt_address_of(inst);
    if (bt_has_short_terms(w->shapes, inst))
        return add_up_terms(w, address, unit);

    /* Long terms that cancel out may wrap, as long as they all take part. */
    struct bt_offsets offsets = add_up_terms(w, address, 1);
    LLVMValueRef start = bt_base_of(w, bt_small_buffer_of(w->shapes, address));
    LLVMTypeRef word = bt_int_type(w->b, 32);
    LLVMValueRef shared = LLVMBuildSub(w->b, LLVMBuildPtrToInt(w->b, offsets.base, word, ""),
                                       LLVMBuildPtrToInt(w->b, start, word, ""), "");
    shared = bt_splat(w->b, shared, w->lanes);
    return (struct bt_offsets){start, LLVMBuildAdd(w->b, offsets.indices, shared, ""), 1};
}

static LLVMValueRef addresses_at(LLVMBuilderRef b, struct bt_offsets offsets)
{
    return LLVMBuildGEP2(b, bt_int_type(b, 8 * offsets.unit), offsets.base, &offsets.indices, 1,
                         "");
}

static void gather_parts_of_words(struct bt_widener *w, const struct bt_move *move)
{
    LLVMBuilderRef b = w->b;
    unsigned bytes = move->access.element_bytes, count = move->access.element_count;
    struct bt_offsets offsets = bt_offsets_of(w, move->inst, 1);
    LLVMTypeRef words = LLVMTypeOf(offsets.indices);
    LLVMValueRef base = LLVMBuildPtrToInt(b, offsets.base, bt_scalar_type(words), "");
    LLVMValueRef back = LLVMBuildAdd(b, offsets.indices, bt_splat(b, base, w->lanes), "");
    back = LLVMBuildAnd(b, back, bt_int_like(back, 3), "");
    back = bt_intrinsic(b, "llvm.umin", BT_TYPES(words),
                        BT_VALUES(back, bt_int_like(back, 4 - bytes * count)));
    offsets.indices = LLVMBuildSub(b, offsets.indices, back, "");

    LLVMValueRef found =
        bt_move_masked(w, move, words, NULL, addresses_at(b, offsets), bt_mask_or_all(w, w->mask));
    found = LLVMBuildLShr(b, found, LLVMBuildMul(b, back, bt_int_like(back, 8), ""), "");
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef part = LLVMBuildLShr(b, found, bt_int_like(found, 8 * bytes * i), "");
        part = LLVMBuildTrunc(b, part, bt_wide_type(w, bt_int_type(b, 8 * bytes)), "");
        move->elements[i] = LLVMBuildBitCast(b, part, bt_wide_type(w, move->access.element), "");
    }
}

void bt_move_by_hardware(struct bt_widener *w, const struct bt_move *move)
{
    unsigned bytes = move->access.element_bytes;
    if (bytes < 4) {
        gather_parts_of_words(w, move);
        return;
    }
    LLVMValueRef addresses = bt_has_short_offsets(w->shapes, move->inst)
                                 ? addresses_at(w->b, bt_offsets_of(w, move->inst, bytes))
                                 : bt_vector_of(w, bt_address_of(move->inst));
    bool is_load = LLVMIsALoadInst(move->inst);
    for (unsigned i = 0; i < move->access.element_count; i++) {
        LLVMValueRef at = bt_offset(w->b, addresses, bt_i64(w->b, i * bytes));
        LLVMValueRef call =
            bt_move_masked(w, move, bt_wide_type(w, move->access.element),
                           is_load ? NULL : move->elements[i], at, bt_mask_or_all(w, w->mask));
        if (is_load)
            move->elements[i] = call;
    }
}
