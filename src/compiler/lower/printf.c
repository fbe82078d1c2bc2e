#include "compiler/lower/printf.h"

static enum bt_print_kind kind_of(LLVMTypeRef scalar)
{
    if (bt_is_kind(scalar, LLVMPointerTypeKind))
        return BT_PRINT_POINTER;
    return bt_is_real(scalar) ? BT_PRINT_FLOAT : BT_PRINT_INTEGER;
}

struct bt_print_call bt_describe_printf(LLVMValueRef call)
{
    LLVMTargetDataRef layout = bt_layout_of(call);
    unsigned count = bt_operand_count(call) - 1;
    struct bt_print_arg *args = BT_NEW(struct bt_print_arg, count);
    uint64_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i + 1)), scalar = bt_scalar_type(type);
        args[i] = (struct bt_print_arg){kind_of(scalar), LLVMStoreSizeOfType(layout, scalar),
                                        bt_element_count(type),
                                        bt_reserve(&size, LLVMABISizeOfType(layout, type), 8)};
    }
    return (struct bt_print_call){count, args, bt_round_up(size, 8)};
}

void bt_store_print_values(LLVMBuilderRef b, LLVMValueRef call, const struct bt_print_call *print,
                           LLVMValueRef values)
{
    for (unsigned i = 0; i < print->count; i++)
        bt_store(b, LLVMGetOperand(call, i + 1),
                 bt_offset(b, values, bt_i64(b, print->args[i].offset)), 8);
}
