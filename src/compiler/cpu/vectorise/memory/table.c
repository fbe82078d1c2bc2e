#include "compiler/cpu/vectorise/memory/table.h"

#include "compiler/cpu/analysis/offsets.h"
#include "compiler/cpu/vectorise/memory/gather.h"
#include "compiler/cpu/x86/intrinsics.h"

LLVMValueRef bt_table_is_readable(struct bt_widener *w, const struct bt_move *move)
{
    unsigned register_bytes = w->target->permuted_bytes[move->access.element_bytes];
    return bt_lies_in_one_page(w->b, bt_shared_part_of(w, bt_address_of(move->inst)),
                               move->access.table_registers * register_bytes);
}

void bt_look_up(struct bt_widener *w, const struct bt_move *move)
{
    LLVMBuilderRef b = w->b;
    const struct bt_access *access = &move->access;
    unsigned register_bytes = w->target->permuted_bytes[access->element_bytes];
    unsigned each = register_bytes / access->element_bytes;
    LLVMTypeRef word = bt_int_type(b, 8 * access->element_bytes);
    LLVMValueRef gep = bt_address_of(move->inst), start = bt_shared_part_of(w, gep);
    LLVMValueRef table[BT_MAX_TABLE_REGISTERS] = {0};
    for (unsigned i = 0; i < access->table_registers; i++) {
        bt_move_at(w, move, LLVMVectorType(word, each), &table[i],
                   bt_offset(b, start, bt_i64(b, i * register_bytes)), NULL);
        table[i] = LLVMBuildFreeze(b, table[i], "");
    }

    LLVMValueRef index = LLVMGetOperand(gep, bt_table_index(w->shapes, gep, access->element_bytes));
    LLVMValueRef indices =
        LLVMBuildIntCast2(b, bt_vector_of(w, index), bt_wide_type(w, word), false, "");
    unsigned pieces = bt_divide_up(w->lanes, each);
    LLVMValueRef *found = BT_NEW(LLVMValueRef, pieces);
    for (unsigned i = 0; i < pieces; i++)
        found[i] = bt_x86_permute(b, table, access->table_registers,
                                  LLVMBuildFreeze(b, bt_slice(b, indices, i * each, each), ""));
    move->elements[0] =
        LLVMBuildBitCast(b, bt_slice(b, bt_concatenate(b, found, pieces), 0, w->lanes),
                         bt_wide_type(w, access->element), "");
}
