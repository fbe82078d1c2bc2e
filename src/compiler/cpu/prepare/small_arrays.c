/* Keeps small private arrays in registers although lanes index them differently.
 *
 *   before:  %x = load a[%i];                       store %y, a[%j]
 *   after:   %x = %i == 2 ? a2 : %i == 1 ? a1 : a0;  a0 = %j == 0 ? %y : a0; ...
 *
 * A blend for each element is cheaper than one gather or scatter.
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/analysis/private_array.h"
#include "compiler/cpu/prepare/passes.h"

enum { MAX_ELEMENTS = 16 };

struct candidate {
    LLVMValueRef alloca;
    struct bt_private_array array;
    unsigned length;
};

static struct candidate *consider(LLVMBuilderRef b, LLVMValueRef alloca)
{
    struct candidate *candidate = BT_NEW(struct candidate, 1);
    struct bt_private_array *array = &candidate->array;
    LLVMTargetDataRef layout = bt_layout_of(alloca);
    uint64_t size = LLVMABISizeOfType(layout, LLVMGetAllocatedType(alloca));
    if (size > MAX_ELEMENTS * sizeof(uint64_t) || !bt_find_accesses(alloca, array) ||
        array->arguments.count > 0 || size > MAX_ELEMENTS * array->widest)
        return NULL;
    BT_FOR_EACH (LLVMValueRef, access, array->accesses)
        if (!bt_is_plain_access(access) || LLVMGetAlignment(access) < array->widest ||
            LLVMStoreSizeOfType(layout, bt_accessed_type(access)) != array->widest)
            return NULL;
    BT_FOR_EACH (LLVMValueRef, access, array->accesses)
        bt_offset_into(b, array, bt_address_of(access));
    candidate->alloca = alloca;
    candidate->length = size / array->widest;
    return candidate;
}

static bool lanes_index_differently(const struct bt_shapes *shapes,
                                    const struct candidate *candidate)
{
    BT_FOR_EACH (LLVMValueRef, access, candidate->array.accesses)
        if (!bt_is_uniform(shapes, bt_map_get(&candidate->array.offsets, bt_address_of(access))))
            return true;
    return false;
}

static void blend_access(LLVMBuilderRef b, struct candidate *candidate, LLVMValueRef access)
{
    LLVMValueRef offset = bt_offset_into(b, &candidate->array, bt_address_of(access));
    LLVMTypeRef type = bt_accessed_type(access);
    unsigned size = candidate->array.widest;
    LLVMValueRef loaded = LLVMGetPoison(type);
    LLVMPositionBuilderBefore(b, access);
    for (unsigned i = 0; i < candidate->length; i++) {
        LLVMValueRef address = bt_offset(b, candidate->alloca, bt_i64(b, i * size));
        LLVMValueRef is_it = LLVMBuildICmp(b, LLVMIntEQ, offset, bt_i32(b, i * size), "");
        LLVMValueRef old = bt_load(b, type, address, size);
        if (LLVMIsALoadInst(access))
            loaded = LLVMBuildSelect(b, is_it, old, loaded, "");
        else
            bt_store(b, LLVMBuildSelect(b, is_it, LLVMGetOperand(access, 0), old, ""), address,
                     size);
    }
    if (LLVMIsALoadInst(access))
        LLVMReplaceAllUsesWith(access, loaded);
    LLVMInstructionEraseFromParent(access);
}

void bt_blend_small_arrays(struct bt_kernel *k, LLVMValueRef function)
{
    struct bt_list candidates = {0};
    BT_FOR_INSTRUCTIONS (inst, LLVMGetEntryBasicBlock(function)) {
        struct candidate *candidate = LLVMIsAAllocaInst(inst) ? consider(k->b, inst) : NULL;
        if (candidate)
            bt_list_add(&candidates, candidate);
    }
    if (candidates.count == 0)
        return;

    /* Across the group, what is loaded from private memory counts as varying. */
    const struct bt_shapes *shapes = bt_item_shapes(k, function, true);
    BT_FOR_EACH (struct candidate *, candidate, candidates)
        if (lanes_index_differently(shapes, candidate))
            BT_FOR_EACH (LLVMValueRef, access, candidate->array.accesses)
                blend_access(k->b, candidate, access);
    bt_run_function_passes(k->machine, function,
                           "adce,sroa,early-cse,instcombine<no-verify-fixpoint>");
}
