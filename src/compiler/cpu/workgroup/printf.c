#include "compiler/cpu/workgroup/printf.h"

#include "compiler/lower/printf.h"

void bt_lower_printf(struct bt_kernel *k, LLVMValueRef call)
{
    LLVMBuilderRef b = k->b;
    struct bt_print_call about = bt_describe_printf(call);
    LLVMValueRef values = bt_variable(b, LLVMArrayType2(bt_int_type(b, 64), about.value_bytes / 8));
    bt_store_print_values(b, call, &about, values);

    LLVMValueRef bytes = LLVMConstStringInContext2(
        LLVMGetBuilderContext(b), (const char *)about.args, about.count * sizeof *about.args, true);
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
        call,
        LLVMBuildCall2(b, type, print,
                       BT_VALUES(launch, format, description, bt_i32(b, about.count), values), ""));
}
