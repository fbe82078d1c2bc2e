#include "compiler/frontend/sub_group_rows.h"

#include "compiler/ir/kernel_attributes.h"

#include <string.h>

static bool calls_intel_functions(LLVMModuleRef module)
{
    BT_FOR_FUNCTIONS (function, module)
        if (LLVMIsDeclaration(function) && strstr(bt_name(function), "intel_sub_group_"))
            return true;
    return false;
}

static void fit(LLVMValueRef kernel)
{
    static const char size[] = "reqd_work_group_size", key[] = BT_SUB_GROUP_SIZE_METADATA;
    uint64_t row = bt_kernel_number(kernel, size, 0);
    uint64_t rows = bt_kernel_number(kernel, size, 1) * bt_kernel_number(kernel, size, 2);
    if ((row != 8 && row != 16) || rows == 1 || bt_kernel_metadata(kernel, key, 0))
        return;

    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(kernel));
    LLVMMetadataRef number =
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), row, false));
    LLVMGlobalSetMetadata(kernel, LLVMGetMDKindIDInContext(context, key, strlen(key)),
                          LLVMMDNodeInContext2(context, &number, 1));
}

void bt_fit_sub_groups_to_rows(LLVMModuleRef module)
{
    if (!calls_intel_functions(module))
        return;
    BT_FOR_FUNCTIONS (function, module)
        if (bt_is_kernel(function))
            fit(function);
}
