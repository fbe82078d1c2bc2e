#include "compiler/cpu/analysis/offsets.h"

#include "compiler/cpu/analysis/strides.h"
#include "compiler/ir/debug_options.h"

/* LLVM knows the size of a private variable, and would take a longer load for undefined. */
bool bt_may_read_more(LLVMValueRef inst)
{
    enum bt_address_space space = bt_space_of(bt_address_of(inst));
    return LLVMIsALoadInst(inst) && space != BT_PRIVATE && space != BT_GENERIC;
}

/* The sum of that many terms of that many bytes fits 32 bits. */
enum { MAX_TERMS = 2, LONGEST_TERM = 1 << 29 };

static bool is_short_term(const struct bt_shapes *shapes, LLVMValueRef gep, unsigned i,
                          LLVMValueRef inst)
{
    bool is_field;
    int64_t scale = bt_gep_scale(gep, i, &is_field);
    LLVMValueRef index = LLVMGetOperand(gep, i);
    bool stays_in_small_buffer =
        bt_gep_operand(shapes, gep, i) != index && bt_space_of(gep) != BT_PRIVATE;
    return stays_in_small_buffer ||
           (scale > 0 && bt_highest_index(index, inst) < (uint64_t)(LONGEST_TERM / scale));
}

bool bt_has_short_terms(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    unsigned terms = 0;
    for (LLVMValueRef gep = bt_address_of(inst); !bt_is_uniform(shapes, gep);
         gep = LLVMGetOperand(gep, 0)) {
        if (!LLVMIsAGetElementPtrInst(gep))
            return false;
        for (unsigned i = 1; i < bt_operand_count(gep); i++)
            if (!bt_is_uniform(shapes, LLVMGetOperand(gep, i)) &&
                (++terms > MAX_TERMS || !is_short_term(shapes, gep, i, inst)))
                return false;
    }
    return true;
}

LLVMValueRef bt_small_buffer_of(const struct bt_shapes *shapes, LLVMValueRef address)
{
    enum bt_address_space space = bt_space_of(address);
    bool is_buffer = space == BT_GLOBAL || space == BT_CONSTANT;
    if (space != BT_LOCAL && !(is_buffer && shapes->options.small_buffers))
        return NULL;
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    return bt_is_uniform(shapes, address) ? LLVMIsAArgument(address) : NULL;
}

bool bt_has_short_offsets(const struct bt_shapes *shapes, LLVMValueRef inst)
{
    return (bt_small_buffer_of(shapes, bt_address_of(inst)) || bt_has_short_terms(shapes, inst)) &&
           !bt_is_skipped("short-offsets");
}

unsigned bt_table_index(const struct bt_shapes *shapes, LLVMValueRef gep, unsigned bytes)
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
    unsigned operand = gep ? bt_table_index(shapes, gep, bytes) : 0;
    if (!operand || bt_is_skipped("tables") || !bt_may_read_more(load) ||
        !target->permuted_bytes[bytes] || bt_is_kind(LLVMTypeOf(load), LLVMPointerTypeKind))
        return 0;
    uint64_t last = bt_highest_index(LLVMGetOperand(gep, operand), load) /
                    (target->permuted_bytes[bytes] / bytes);
    return last < BT_MAX_TABLE_REGISTERS ? last + 1 : 0;
}
