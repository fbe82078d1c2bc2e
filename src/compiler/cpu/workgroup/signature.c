#include "compiler/cpu/workgroup/signature.h"

LLVMTypeRef bt_entry_type(const struct bt_kernel *k, LLVMTypeRef result, bool takes_finished)
{
    LLVMTypeRef pointer = bt_pointer_type(k->b, BT_PRIVATE), i64 = bt_int_type(k->b, 64);
    LLVMTypeRef types[] = {pointer, pointer, i64, i64, pointer, pointer, pointer};
    return LLVMFunctionType(result, types, BT_ENTRY_FINISHED + takes_finished, false);
}

LLVMValueRef bt_start_of_locals(const struct bt_kernel *k, LLVMValueRef entry)
{
    LLVMValueRef field = bt_offset(k->b, LLVMGetParam(entry, BT_ENTRY_LAUNCH),
                                   bt_i64(k->b, offsetof(struct bt_launch, local_arg_bytes)));
    return bt_offset(k->b, LLVMGetParam(entry, BT_ENTRY_SCRATCH),
                     bt_load(k->b, bt_int_type(k->b, 64), field, 4));
}
