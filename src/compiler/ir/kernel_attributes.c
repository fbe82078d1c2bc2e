#include "compiler/ir/kernel_attributes.h"

#include "abi/groups.h"

bool bt_is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
           !LLVMIsDeclaration(function);
}

LLVMValueRef bt_kernel_metadata(LLVMValueRef kernel, const char *name, unsigned index)
{
    LLVMValueRef node = bt_function_metadata(kernel, name);
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

uint64_t bt_kernel_number(LLVMValueRef kernel, const char *name, unsigned index)
{
    LLVMValueRef number = bt_kernel_metadata(kernel, name, index);
    return number ? LLVMConstIntGetZExtValue(number) : 0;
}

/* Stored binaries may ask for a size that their build ignored, and go on ignoring it. */
unsigned bt_required_sub_group_size(LLVMValueRef kernel)
{
    uint64_t size = bt_kernel_number(kernel, BT_SUB_GROUP_SIZE_METADATA, 0);
    bool is_offered =
        size >= BT_MIN_SUB_GROUP_SIZE && size <= BT_MAX_SUB_GROUP_SIZE && bt_is_power_of_two(size);
    return is_offered ? size : 0;
}
