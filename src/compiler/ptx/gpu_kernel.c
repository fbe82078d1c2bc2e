#include "compiler/ptx/gpu_kernel.h"

#include <stdio.h>
#include <string.h>

LLVMValueRef bt_shared_memory(const struct bt_kernel *k)
{
    static const char name[] = "bt$shared"; /* external, so LLVM leaves its name as it is */
    LLVMValueRef memory = LLVMGetNamedGlobal(k->module, name);
    if (!memory) {
        LLVMTypeRef bytes = LLVMArrayType2(bt_int_type(k->b, 8), 0);
        memory = LLVMAddGlobalInAddressSpace(k->module, bytes, name, BT_LOCAL);
        LLVMSetAlignment(memory, BT_MAX_ALIGNMENT);
    }
    return memory;
}

LLVMValueRef bt_read_register(LLVMBuilderRef b, const char *name)
{
    char intrinsic[64];
    snprintf(intrinsic, sizeof intrinsic, "llvm.nvvm.read.ptx.sreg.%s", name);
    return bt_intrinsic(b, intrinsic, NULL, 0, NULL, 0);
}

LLVMValueRef bt_read_register_along(LLVMBuilderRef b, const char *name, unsigned dimension)
{
    char whole[16];
    snprintf(whole, sizeof whole, "%s.%c", name, 'x' + dimension);
    return bt_read_register(b, whole);
}

LLVMValueRef bt_frame_address(LLVMBuilderRef b)
{
    LLVMTypeRef word = bt_int_type(b, 64);
    return LLVMBuildPtrToInt(b, bt_variable(b, word), word, "");
}

LLVMValueRef bt_compute_in_assembly(LLVMBuilderRef b, LLVMTypeRef result, const char *text,
                                    const char *constraints, LLVMValueRef *args, size_t count)
{
    LLVMTypeRef *types = BT_NEW(LLVMTypeRef, count);
    for (size_t i = 0; i < count; i++)
        types[i] = LLVMTypeOf(args[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                         bt_is_kind(result, LLVMVoidTypeKind), false, 0, false);
    return LLVMBuildCall2(b, type, code, args, count, "");
}

void bt_build_assembly(LLVMBuilderRef b, const char *text, const char *constraints,
                       LLVMValueRef *args, size_t count)
{
    bt_compute_in_assembly(b, LLVMVoidTypeInContext(LLVMGetBuilderContext(b)), text, constraints,
                           args, count);
}

unsigned *bt_axes_of_parameters(const struct bt_kernel *k)
{
    unsigned *axes = BT_NEW(unsigned, LLVMCountParams(k->item));
    for (unsigned d = 0; d < 3; d++) {
        unsigned threads = k->local_size[d] == 1 ? 0 : d == 0 ? BT_ALONG_ROW : BT_ACROSS_ROWS;
        axes[BT_ITEM_GROUP_ID + d] = d == 0 ? BT_ALONG_X : d == 1 ? BT_ALONG_Y : 0;
        axes[BT_ITEM_LOCAL_ID + d] = threads;
        axes[BT_ITEM_GLOBAL_ID + d] = axes[BT_ITEM_GROUP_ID + d] | threads;
    }
    axes[BT_ITEM_LINEAR_ID] = axes[BT_ITEM_LANE] = BT_ALONG_ROW | BT_ACROSS_ROWS;
    return axes;
}
