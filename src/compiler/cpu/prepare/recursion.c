/* The CPU's part of lower/recursion.h.
 *
 *   after:   if (... || stack pointer < start + a frame) launch->overflow();
 */
#include "compiler/lower/recursion.h"

#include "compiler/cpu/prepare/passes.h"

static LLVMValueRef has_room(struct bt_kernel *k, LLVMValueRef marker, uint64_t largest_frame)
{
    LLVMValueRef lowest = LLVMBuildAdd(k->b, LLVMGetOperand(marker, BT_GUARD_STACK_START),
                                       bt_i64(k->b, largest_frame), "");
    return LLVMBuildICmp(k->b, LLVMIntUGE, bt_stack_pointer(k->b), lowest, "");
}

static void overflow(struct bt_kernel *k, LLVMValueRef marker)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef field = bt_offset(b, LLVMGetOperand(marker, BT_GUARD_LAUNCH),
                                   bt_i64(b, offsetof(struct bt_launch, overflow)));
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(marker), NULL, 0, false);
    LLVMBuildCall2(b, type, bt_load(b, bt_pointer_type(b, BT_PRIVATE), field, 8), NULL, 0, "");
}

/* Requires: all vector forms made. */
void bt_lower_recursion_guards(struct bt_kernel *k)
{
    bt_expand_recursion_guards(k, &(struct bt_stack_guard){has_room, overflow});
}
