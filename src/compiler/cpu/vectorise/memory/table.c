/* Looks a small table up in registers.
 *
 *   before:  %x = load i8, ptr (%table + (%i & 63))
 *   after:   %x = permute(load <64 x i8>, ptr %table, %i)
 *
 * The table may be shorter than its index could reach. But an active lane reads some of it, so all
 * of that reach can be read if it lies within one page.
 */
#include "compiler/cpu/vectorise/memory/memory.h"

enum { MAX_REGISTERS = 4 };

/* The one operand of a getelementptr that varies, if it counts elements of that size; or 0. */
static unsigned index_operand(const struct bt_shapes *shapes, LLVMValueRef gep, unsigned bytes)
{
    unsigned found = 0;
    for (unsigned i = 0; i < bt_operand_count(gep); i++) {
        bool is_field;
        if (bt_is_uniform(shapes, LLVMGetOperand(gep, i)))
            continue;
        if (found || i == 0 || bt_gep_scale(gep, i, &is_field) != bytes)
            return 0;
        found = i;
    }
    return found;
}

unsigned bt_table_registers(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                            LLVMValueRef load, unsigned bytes)
{
    LLVMValueRef gep = LLVMIsAGetElementPtrInst(bt_address_of(load));
    unsigned operand = gep ? index_operand(shapes, gep, bytes) : 0;
    if (!operand || !bt_may_read_more(load) || !target->permuted_bytes[bytes] ||
        bt_is_kind(LLVMTypeOf(load), LLVMPointerTypeKind))
        return 0;
    uint64_t last = bt_highest_index(LLVMGetOperand(gep, operand), load) /
                    (target->permuted_bytes[bytes] / bytes);
    return last < MAX_REGISTERS ? last + 1 : 0;
}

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
    LLVMValueRef table[MAX_REGISTERS] = {0};
    for (unsigned i = 0; i < access->table_registers; i++) {
        bt_move_at(w, move, LLVMVectorType(word, each), &table[i],
                   bt_offset(b, start, bt_i64(b, i * register_bytes)), NULL);
        table[i] = LLVMBuildFreeze(b, table[i], "");
    }

    LLVMValueRef index = LLVMGetOperand(gep, index_operand(w->shapes, gep, access->element_bytes));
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
