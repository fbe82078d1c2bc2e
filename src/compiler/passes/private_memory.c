/* Gives each lane its own copy of every private variable that is not in registers.
 *
 *   before:  %a = alloca [8 x float];          load float, ptr (%a + 4 * %i)
 *   after:   %a = alloca [8 * lanes x float];  load float, ptr (%a + 4 * (%i * lanes + %lane))
 *
 * The copies are interleaved, so that a uniform index is a contiguous access. If the address
 * escapes they follow one another instead. They go to scratch memory if they must outlive a region,
 * be recognised by their address, or would burden the stack.
 *
 * Requires: bt_expand_copies(), for more than one lane.
 */
#include "compiler/passes/kernel.h"
#include "compiler/passes/private_array.h"

enum { MOST_ON_STACK = 256 << 10 };

static uint64_t size_of(LLVMValueRef alloca)
{
    return LLVMABISizeOfType(bt_layout_of(alloca), LLVMGetAllocatedType(alloca)) *
           LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
}

static LLVMValueRef allocate(struct bt_kernel *k, uint64_t size, unsigned alignment, bool on_stack)
{
    if (!on_stack)
        return bt_offset(k->b, bt_param(k, BT_PARAM_PRIVATE),
                         bt_i64(k->b, bt_reserve(&k->private_bytes, size, alignment)));
    LLVMValueRef block = LLVMBuildAlloca(k->b, LLVMArrayType2(bt_int_type(k->b, 8), size), "");
    LLVMSetAlignment(block, alignment);
    return block;
}

static LLVMValueRef interleaved_address(struct bt_kernel *k, LLVMValueRef block, unsigned unit,
                                        LLVMValueRef offset, unsigned size)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef lane = LLVMBuildTrunc(b, bt_param(k, BT_ITEM_LANE), bt_int_type(b, 32), "");
    LLVMValueRef within =
        size < unit ? LLVMBuildAnd(b, offset, bt_i32(b, unit - 1), "") : bt_i32(b, 0);
    LLVMValueRef row =
        LLVMBuildMul(b, LLVMBuildSub(b, offset, within, ""), bt_i32(b, k->lanes), "");
    LLVMValueRef place = LLVMBuildAdd(b, LLVMBuildAdd(b, row, within, ""),
                                      LLVMBuildMul(b, lane, bt_i32(b, unit), ""), "");
    place = LLVMBuildSExt(b, place, bt_int_type(b, 64), "");
    return LLVMBuildInBoundsGEP2(b, bt_int_type(b, 8), block, &place, 1, "");
}

/* The elements of a vector are no longer next to each other, so each has an access of its own. */
static void interleave_access(struct bt_kernel *k, struct bt_private_array *array,
                              LLVMValueRef block, LLVMValueRef inst)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef start = bt_offset_into(b, array, bt_address_of(inst));
    LLVMTypeRef type = bt_accessed_type(inst), scalar = bt_scalar_type(type);
    unsigned size = LLVMStoreSizeOfType(bt_layout_of(inst), scalar);
    LLVMValueRef *elements = BT_NEW(LLVMValueRef, bt_element_count(type));
    LLVMPositionBuilderBefore(b, inst);
    if (LLVMIsAStoreInst(inst))
        bt_split_parts(b, LLVMGetOperand(inst, 0), elements);
    for (unsigned i = 0; i < bt_element_count(type); i++) {
        LLVMValueRef offset = LLVMBuildAdd(b, start, bt_i32(b, i * size), "");
        LLVMValueRef address = interleaved_address(k, block, array->widest, offset, size);
        elements[i] = LLVMIsAStoreInst(inst) ? bt_store(b, elements[i], address, size)
                                             : bt_load(b, scalar, address, size);
    }
    if (LLVMIsALoadInst(inst))
        LLVMReplaceAllUsesWith(inst, bt_join_parts(b, type, elements));
    LLVMInstructionEraseFromParent(inst);
}

static void place_variable(struct bt_kernel *k, LLVMValueRef alloca, bool on_stack)
{
    struct bt_private_array array;
    bool interleaves = k->lanes > 1 && bt_find_accesses(alloca, &array);
    unsigned alignment = LLVMGetAlignment(alloca);
    uint64_t size = bt_round_up(size_of(alloca), interleaves ? array.widest : alignment);
    if (k->lanes > 1)
        alignment = BT_MAX(alignment, k->target->vector_bytes);

    bt_position_at_start(k->b, LLVMGetEntryBasicBlock(k->item));
    LLVMValueRef start = allocate(k, size * k->lanes, alignment, on_stack);
    if (interleaves) {
        BT_FOR_EACH (LLVMValueRef, access, array.accesses)
            interleave_access(k, &array, start, access);
    } else if (k->lanes > 1) {
        start = bt_offset(k->b, start,
                          LLVMBuildMul(k->b, bt_param(k, BT_ITEM_LANE), bt_i64(k->b, size), ""));
    }
    bt_replace(alloca, start);
}

void bt_place_private_memory(struct bt_kernel *k)
{
    struct bt_list variables = {0};
    uint64_t total = 0;
    BT_FOR_CODE (inst, k->item) {
        if (LLVMIsAAllocaInst(inst) && LLVMIsAConstantInt(LLVMGetOperand(inst, 0))) {
            bt_list_add(&variables, inst);
            total += size_of(inst) * k->lanes;
        }
    }
    bool on_stack = !k->interrupts_vectors && !k->tests_address_spaces && total <= MOST_ON_STACK;
    if (on_stack && k->lanes == 1)
        return;
    BT_FOR_EACH (LLVMValueRef, alloca, variables)
        place_variable(k, alloca, on_stack);
}
