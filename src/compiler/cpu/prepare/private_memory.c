/* Gives each lane its own copy of every private variable that is not in registers.
 *
 *   before:  %a = alloca [8 x float];          load float, ptr (%a + 4 * %i)
 *   after:   %a = alloca [8 * lanes x float];  load float, ptr (%a + 4 * (%i * lanes + %lane))
 *
 * The copies are interleaved, so that a uniform index is a contiguous access. If the address
 * escapes they follow one another instead. They go to scratch memory if they must outlive a region,
 * be recognised by their address, be found by a debugger, or would burden the stack; but never in a
 * recursive function.
 *
 * A subroutine that is handed a pointer into interleaved copies gets the first lane's address.
 *
 * Requires: bt_expand_copies(), for more than one lane.
 */
#include "compiler/cpu/debug/variables.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/cpu/prepare/private_layout.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/subroutines.h"

enum { MAX_ON_STACK = 256 << 10 };

static LLVMValueRef parameter(const struct bt_kernel *k, unsigned index)
{
    return LLVMGetParam(bt_current_function(k->b), index);
}

static LLVMValueRef allocate(struct bt_kernel *k, uint64_t size, unsigned alignment, bool on_stack)
{
    if (!on_stack)
        return bt_offset(k->b, parameter(k, BT_PARAM_PRIVATE),
                         bt_i64(k->b, bt_reserve(&k->cpu->private_bytes, size, alignment)));
    LLVMValueRef block = LLVMBuildAlloca(k->b, LLVMArrayType2(bt_int_type(k->b, 8), size), "");
    LLVMSetAlignment(block, alignment);
    return block;
}

static LLVMValueRef interleaved_address(struct bt_kernel *k, LLVMValueRef block, unsigned unit,
                                        LLVMValueRef offset, unsigned size)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef lane = LLVMBuildTrunc(b, parameter(k, BT_ITEM_LANE), bt_int_type(b, 32), "");
    LLVMValueRef within =
        size < unit ? LLVMBuildAnd(b, offset, bt_i32(b, unit - 1), "") : bt_i32(b, 0);
    LLVMValueRef row =
        LLVMBuildMul(b, LLVMBuildSub(b, offset, within, ""), bt_i32(b, k->cpu->lanes), "");
    LLVMValueRef place = LLVMBuildAdd(b, LLVMBuildAdd(b, row, within, ""),
                                      LLVMBuildMul(b, lane, bt_i32(b, unit), ""), "");
    place = LLVMBuildSExt(b, place, bt_int_type(b, 64), "");
    return LLVMBuildInBoundsGEP2(b, bt_int_type(b, 8), block, &place, 1, "");
}

/* The elements of a vector are no longer next to each other, so each has an access of its own. */
static void interleave_access(struct bt_kernel *k, struct bt_private_variable *variable,
                              LLVMValueRef block, LLVMValueRef inst)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef start = bt_offset_into(b, &variable->array, bt_address_of(inst));
    LLVMTypeRef type = bt_accessed_type(inst), scalar = bt_scalar_type(type);
    unsigned size = LLVMStoreSizeOfType(bt_layout_of(inst), scalar);
    LLVMValueRef *elements = BT_NEW(LLVMValueRef, bt_element_count(type));
    LLVMPositionBuilderBefore(b, inst);
    if (LLVMIsAStoreInst(inst))
        bt_split_parts(b, LLVMGetOperand(inst, 0), elements);
    for (unsigned i = 0; i < bt_element_count(type); i++) {
        LLVMValueRef offset = LLVMBuildAdd(b, start, bt_i32(b, i * size), "");
        LLVMValueRef address = interleaved_address(k, block, variable->unit, offset, size);
        elements[i] = LLVMIsAStoreInst(inst) ? bt_store(b, elements[i], address, size)
                                             : bt_load(b, scalar, address, size);
    }
    if (LLVMIsALoadInst(inst))
        LLVMReplaceAllUsesWith(inst, bt_join_parts(b, type, elements));
    LLVMInstructionEraseFromParent(inst);
}

static void interleave_argument(struct bt_kernel *k, struct bt_private_variable *variable,
                                LLVMValueRef block, LLVMUseRef use)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef pointer = LLVMGetUsedValue(use);
    LLVMValueRef offset = bt_offset_into(b, &variable->array, pointer);
    LLVMPositionBuilderBefore(b, LLVMGetUser(use));
    offset = LLVMBuildSExt(b, LLVMBuildMul(b, offset, bt_i32(b, k->cpu->lanes), ""),
                           bt_int_type(b, 64), "");
    bt_set_use(use, LLVMBuildPointerCast(b, bt_offset(b, block, offset), LLVMTypeOf(pointer), ""));
}

static void interleave(struct bt_kernel *k, struct bt_private_variable *variable,
                       LLVMValueRef block)
{
    BT_FOR_EACH (LLVMValueRef, access, variable->array.accesses)
        interleave_access(k, variable, block, access);
    BT_FOR_EACH (LLVMUseRef, use, variable->array.arguments)
        interleave_argument(k, variable, block, use);
}

static void place_alloca(struct bt_kernel *k, struct bt_private_variable *variable, bool on_stack)
{
    LLVMValueRef alloca = variable->start;
    unsigned alignment = LLVMGetAlignment(alloca);
    uint64_t size =
        bt_round_up(bt_alloca_size(alloca), variable->unit ? variable->unit : alignment);
    if (k->cpu->lanes > 1)
        alignment = BT_MAX(alignment, k->cpu->target->vector_bytes);

    bt_position_at_start(k->b, LLVMGetEntryBasicBlock(bt_function_of(alloca)));
    LLVMValueRef start = allocate(k, size * k->cpu->lanes, alignment, on_stack);
    if (k->cpu->lanes == 1 && bt_function_of(alloca) == k->item && k->is_unoptimised)
        bt_move_variable(alloca, k->cpu->private_bytes - size);
    if (variable->unit)
        interleave(k, variable, start);
    else if (k->cpu->lanes > 1)
        start = bt_offset(k->b, start,
                          LLVMBuildMul(k->b, parameter(k, BT_ITEM_LANE), bt_i64(k->b, size), ""));
    bt_replace(alloca, start);
}

static void interleave_parameter(struct bt_kernel *k, struct bt_private_variable *variable)
{
    bt_position_at_start(k->b, LLVMGetEntryBasicBlock(LLVMGetParamParent(variable->start)));
    interleave(k, variable,
               LLVMBuildPointerCast(k->b, variable->start, bt_pointer_type(k->b, BT_PRIVATE), ""));
}

static struct bt_map functions_on_stack(const struct bt_kernel *k, struct bt_list functions)
{
    struct bt_map on_stack = {0};
    uint64_t room = k->tests_address_spaces ? 0 : MAX_ON_STACK;
    BT_FOR_EACH (LLVMValueRef, function, functions) {
        uint64_t size = bt_frame_size(function) * k->cpu->lanes;
        bool needs_scratch = k->cpu->interrupts_vectors || k->is_unoptimised;
        bool fits = size <= room && !(function == k->item && needs_scratch);
        room -= fits ? size : 0;
        if (fits || bt_is_recursive(function))
            bt_map_add(&on_stack, function);
    }
    return on_stack;
}

void bt_place_private_memory_of(struct bt_kernel *k, struct bt_list functions)
{
    struct bt_map stacked = functions_on_stack(k, functions);
    bool may_interleave = k->cpu->lanes > 1 && !bt_is_skipped("interleave-private");
    struct bt_list variables = bt_choose_private_layouts(k->b, functions, may_interleave);
    BT_FOR_EACH (struct bt_private_variable *, variable, variables) {
        if (LLVMIsAArgument(variable->start)) {
            if (variable->unit)
                interleave_parameter(k, variable);
            continue;
        }
        bool on_stack = bt_map_get(&stacked, bt_function_of(variable->start));
        if (k->cpu->lanes > 1 || !on_stack)
            place_alloca(k, variable, on_stack);
    }
}

void bt_place_private_memory(struct bt_kernel *k)
{
    bt_erase_calls(k->module, BT_KEEP_VARIABLE);
    bt_place_private_memory_of(k, bt_item_functions(k));
}

/* The item function gets the same as it is cut into regions. */
void bt_tidy_subroutine(struct bt_kernel *k, LLVMValueRef function)
{
    if (!bt_is_subroutine(function))
        return;
    bt_annotate_aliasing(k, function);
    bt_run_function_passes(k->machine, function,
                           "early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
}
