#include "compiler/cpu/workgroup/private_copies.h"

#include "compiler/cpu/workgroup/signature.h"

static unsigned bytes_of(LLVMTypeRef counter)
{
    if (bt_is_real(counter))
        return bt_is_kind(counter, LLVMFloatTypeKind) ? sizeof(float) : sizeof(double);
    return LLVMGetIntTypeWidth(counter) / 8;
}

static LLVMTypeRef line_type(const struct bt_private_copy *copy)
{
    return LLVMVectorType(copy->counter, BT_CACHE_LINE / bytes_of(copy->counter));
}

static LLVMValueRef start_of(const struct bt_kernel *k, LLVMValueRef entry,
                             const struct bt_private_copy *copy)
{
    return bt_offset(k->b, bt_start_of_locals(k, entry), bt_i64(k->b, copy->offset));
}

void bt_clear_private_counters(struct bt_kernel *k, LLVMValueRef entry)
{
    LLVMBuilderRef b = k->b;
    BT_FOR_EACH (struct bt_private_copy *, copy, k->cpu->private_copies) {
        LLVMValueRef start = start_of(k, entry, copy);
        struct bt_counted_loop lines = bt_begin_loop(b);
        bt_store(b, LLVMConstNull(line_type(copy)), bt_offset(b, start, lines.index), 1);
        bt_end_loop(b, lines, BT_CACHE_LINE, bt_i64(b, BT_PRIVATISED_BYTES));
    }
}

/* A counter at 0 may lie beyond the end of the buffer. */
static void flush_line(LLVMBuilderRef b, const struct bt_private_copy *copy, LLVMValueRef from,
                       LLVMValueRef to)
{
    LLVMTypeRef line = line_type(copy);
    LLVMValueRef used = LLVMBuildIsNotNull(b, bt_bits_of(b, bt_load(b, line, from, 1)), "");
    used = LLVMBuildBitCast(b, used, bt_int_type(b, LLVMGetVectorSize(line)), "");
    LLVMBasicBlockRef some = bt_new_block(b, ""), done = bt_new_block(b, "");
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, used, ""), done, some);

    LLVMPositionBuilderAtEnd(b, some);
    struct bt_bit_loop counters = bt_begin_bit_loop(b, used);
    LLVMValueRef at = LLVMBuildMul(b, counters.index, bt_i64(b, bytes_of(copy->counter)), "");
    LLVMAtomicRMWBinOp add =
        bt_is_real(copy->counter) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd;
    LLVMBuildAtomicRMW(b, add, bt_offset(b, to, at),
                       bt_load(b, copy->counter, bt_offset(b, from, at), 1),
                       LLVMAtomicOrderingMonotonic, false);
    bt_end_bit_loop(b, counters);
    LLVMBuildBr(b, done);
    LLVMPositionBuilderAtEnd(b, done);
}

void bt_flush_private_counters(struct bt_kernel *k, LLVMValueRef entry)
{
    LLVMBuilderRef b = k->b;
    BT_FOR_EACH (struct bt_private_copy *, copy, k->cpu->private_copies) {
        LLVMValueRef start = start_of(k, entry, copy);
        LLVMValueRef argument =
            bt_offset(b, LLVMGetParam(entry, BT_ENTRY_ARGS), bt_i64(b, copy->argument));
        LLVMValueRef buffer = bt_load(b, bt_pointer_type(b, BT_GLOBAL), argument, BT_ARG_ALIGNMENT);
        struct bt_counted_loop lines = bt_begin_loop(b);
        flush_line(b, copy, bt_offset(b, start, lines.index), bt_offset(b, buffer, lines.index));
        bt_end_loop(b, lines, BT_CACHE_LINE, bt_i64(b, BT_PRIVATISED_BYTES));
    }
}
