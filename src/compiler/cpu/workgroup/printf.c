#include "compiler/cpu/workgroup/printf.h"

static enum bt_print_kind kind_of(LLVMTypeRef scalar)
{
    switch (LLVMGetTypeKind(scalar)) {
    case LLVMPointerTypeKind: return BT_PRINT_POINTER;
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind: return BT_PRINT_FLOAT;
    default: return BT_PRINT_INTEGER;
    }
}

void bt_lower_printf(struct bt_kernel *k, LLVMValueRef call)
{
    LLVMBuilderRef b = k->b;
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
    LLVMValueRef values = bt_variable(b, LLVMArrayType2(bt_int_type(b, 64), bt_divide_up(size, 8)));
    for (unsigned i = 0; i < count; i++)
        bt_store(b, LLVMGetOperand(call, i + 1), bt_offset(b, values, bt_i64(b, args[i].offset)),
                 1);

    LLVMValueRef bytes = LLVMConstStringInContext2(LLVMGetBuilderContext(b), (const char *)args,
                                                   count * sizeof *args, true);
    LLVMValueRef description = LLVMAddGlobal(k->module, LLVMTypeOf(bytes), "");
    LLVMSetInitializer(description, bytes);
    LLVMSetGlobalConstant(description, true);
    LLVMSetLinkage(description, LLVMPrivateLinkage);
    LLVMSetAlignment(description, _Alignof(struct bt_print_arg));

    LLVMTypeRef pointer = bt_pointer_type(b, BT_PRIVATE), i32 = bt_int_type(b, 32);
    LLVMValueRef launch = LLVMGetParam(bt_current_function(b), BT_PARAM_LAUNCH);
    LLVMValueRef format = LLVMGetOperand(call, 0);
    LLVMValueRef print =
        bt_load(b, pointer, bt_offset(b, launch, bt_i64(b, offsetof(struct bt_launch, print))), 8);
    LLVMTypeRef type =
        LLVMFunctionType(i32, BT_TYPES(pointer, LLVMTypeOf(format), pointer, i32, pointer), false);
    bt_replace(
        call, LLVMBuildCall2(b, type, print,
                             BT_VALUES(launch, format, description, bt_i32(b, count), values), ""));
}
