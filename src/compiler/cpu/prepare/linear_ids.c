/* Lets a vector span rows of its group, as sub-groups and narrow groups need.
 *
 *   before:  %local_id.x, %global_id.x, ...
 *   after:   %x = %linear_id % width,  %global_id.x + %x, ...
 *
 * The id parameters then describe the group's first work-item.
 */
#include "compiler/cpu/prepare/passes.h"

static struct bt_list uses_of(LLVMValueRef value)
{
    struct bt_list uses = {0};
    BT_FOR_USES (use, value)
        bt_list_add(&uses, use);
    return uses;
}

void bt_linearise_ids(struct bt_kernel *k)
{
    LLVMBuilderRef b = k->b;
    LLVMTypeRef i32 = bt_int_type(b, 32);
    bt_position_at_start(b, LLVMGetEntryBasicBlock(k->item));
    LLVMValueRef rest = LLVMBuildTrunc(b, bt_param(k, BT_ITEM_LINEAR_ID), i32, "");
    unsigned last = 2;
    while (last > 0 && k->local_size[last] == 1)
        last--;

    for (unsigned d = 0; d <= last; d++) {
        LLVMValueRef id = rest;
        if (d < last) {
            LLVMValueRef size =
                k->has_full_groups
                    ? bt_i32(b, k->local_size[d])
                    : LLVMBuildTrunc(b, bt_param(k, BT_ITEM_LOCAL_SIZE + d), i32, "");
            id = LLVMBuildURem(b, rest, size, "");
            rest = LLVMBuildUDiv(b, rest, size, "");
        }
        id = LLVMBuildZExt(b, id, bt_int_type(b, 64), "");
        LLVMReplaceAllUsesWith(bt_param(k, BT_ITEM_LOCAL_ID + d), id);

        struct bt_list uses = uses_of(bt_param(k, BT_ITEM_GLOBAL_ID + d));
        LLVMValueRef global = LLVMBuildNUWAdd(b, bt_param(k, BT_ITEM_GLOBAL_ID + d), id, "");
        BT_FOR_EACH (LLVMUseRef, use, uses)
            bt_set_use(use, global);
    }
}
