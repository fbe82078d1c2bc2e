/* The GPU's part of lower/recursion.h.
 *
 *   after:   if (... || this frame is too far from the entry's) stop the launch;
 */
#include "compiler/lower/recursion.h"

#include "compiler/ptx/passes.h"
#include "compiler/ptx/signals.h"

enum { SPILLED_BYTES = 2048 }; /* for what the driver adds to a frame, and for leaves */

static LLVMValueRef has_room(struct bt_kernel *k, LLVMValueRef marker, uint64_t largest_frame)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef distance =
        LLVMBuildSub(b, LLVMGetOperand(marker, BT_GUARD_STACK_START), bt_frame_address(b), "");
    LLVMValueRef used = bt_intrinsic(b, "llvm.abs", BT_TYPES(LLVMTypeOf(distance)),
                                     BT_VALUES(distance, LLVMConstNull(bt_int_type(b, 1))));
    int64_t room = BT_GPU_RECURSION_STACK_SIZE - 2 * (SPILLED_BYTES + (int64_t)largest_frame);
    return LLVMBuildICmp(b, LLVMIntSLT, used, bt_i64(b, room), "");
}

static void overflow(struct bt_kernel *k, LLVMValueRef marker)
{
    bt_stop_failed(k, (struct bt_signal_operands){LLVMGetOperand(marker, BT_GUARD_LAUNCH),
                                                  LLVMGetOperand(marker, BT_GUARD_STOP)});
}

void bt_lower_stack_guards(struct bt_kernel *k)
{
    bt_expand_recursion_guards(k, &(struct bt_stack_guard){has_room, overflow});
}
