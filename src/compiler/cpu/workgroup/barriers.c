/* Cuts the item function into regions that hold no barrier, to be run for one vector after another.
 *
 *   before:  a = f(); i = id + 1; barrier(); g(a, i);
 *   after:   region 0: a = f(); save a; next = 1;
 *            region 1: restore a; i = id + 1; g(a, i);
 *
 * A region is all the code that can be reached from its barrier without passing another, so any
 * control flow serves: in a legal kernel all work-items end a region at the same barrier.
 *
 * Requires: bt_place_private_memory(), and with barriers, bt_canonicalise_flow().
 */
#include "compiler/check/marker.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/cpu/workgroup/passes.h"
#include "compiler/cpu/workgroup/slots.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/passes.h"

#include <llvm-c/DebugInfo.h>

/* The most instructions that are run again to save loading and storing one value. */
enum { MAX_REMATERIALISED = 16 };

struct barrier {
    LLVMValueRef call;
    LLVMBasicBlockRef before, after; /* it stands for the edge between these */
    LLVMBasicBlockRef start;         /* of its region */
    struct bt_list live, saved, restored;
    struct bt_map copies; /* of the restored values */
};

struct splitter {
    struct bt_kernel *k;
    struct bt_list barriers;
    const struct bt_shapes *in_vector, *in_group;
    struct bt_slot_sharing sharing;
    struct bt_map slots, variables; /* of values */

    /* Where each work-item stopped, if some may skip a barrier by returning. That is not legal, but
     * common, and it works on GPUs. */
    struct bt_slot *position;
};

static void find_barriers(struct splitter *s)
{
    BT_FOR_CODE (inst, s->k->item) {
        if (!bt_calls(inst, BT_BARRIER))
            continue;
        struct barrier *barrier = BT_NEW(struct barrier, 1);
        barrier->before = LLVMGetInstructionParent(inst);
        barrier->after = bt_split_before(inst);
        barrier->call = inst;
        bt_list_add(&s->barriers, barrier);
    }
}

static void find_live_values(struct splitter *s)
{
    struct bt_map barrier_before = {0};
    BT_FOR_EACH (struct barrier *, barrier, s->barriers)
        bt_map_set(&barrier_before, barrier->after, barrier);
    BT_FOR_CODE (inst, s->k->item) {
        struct bt_list blocks = bt_blocks_where_live(inst);
        BT_FOR_EACH (LLVMBasicBlockRef, block, blocks) {
            struct barrier *barrier = bt_map_get(&barrier_before, block);
            if (barrier)
                bt_list_add(&barrier->live, inst);
        }
    }
}

static bool some_may_skip_a_barrier(const struct splitter *s)
{
    BT_FOR_EACH (struct barrier *, barrier, s->barriers)
        if (!bt_all_or_none_reach(s->in_group, barrier->after))
            return true;
    return false;
}

/* ---- Restoring ---- */

static bool is_cheap_and_pure(LLVMValueRef inst)
{
    return !LLVMIsAPHINode(inst) && !bt_touches_memory(inst) && bt_is_speculatable(inst) &&
           bt_opcode(inst) != LLVMFDiv &&
           (!LLVMIsACallInst(inst) || bt_is_kind(LLVMTypeOf(inst), LLVMIntegerTypeKind));
}

/* Whether it follows from parameters and the group's shared values in `*budget` instructions. */
static bool can_rematerialise(const struct splitter *s, LLVMValueRef inst, int *budget)
{
    if (!is_cheap_and_pure(inst) || --*budget < 0)
        return false;
    for (unsigned i = 0; i < bt_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (LLVMIsAInstruction(operand) && !bt_is_uniform(s->in_group, operand) &&
            !can_rematerialise(s, operand, budget))
            return false;
    }
    return true;
}

static struct bt_slot *slot_of(struct splitter *s, LLVMValueRef inst)
{
    inst = bt_owner_of_slot(&s->sharing, inst);
    struct bt_slot *slot = bt_map_get(&s->slots, inst);
    if (!slot) {
        slot = bt_new_slot(s->k, LLVMTypeOf(inst), bt_shape_of(s->in_vector, inst),
                           bt_is_uniform(s->in_group, inst));
        bt_map_set(&s->slots, inst, slot);
    }
    return slot;
}

static LLVMValueRef restore(struct splitter *s, struct barrier *barrier, LLVMValueRef value)
{
    LLVMValueRef copy = LLVMIsAInstruction(value) ? bt_map_get(&barrier->copies, value) : value;
    if (copy)
        return copy;
    if (!bt_is_skipped("rematerialise") &&
        can_rematerialise(s, value, &(int){MAX_REMATERIALISED})) {
        copy = LLVMInstructionClone(value);
        for (unsigned i = 0; i < bt_operand_count(value); i++)
            LLVMSetOperand(copy, i, restore(s, barrier, LLVMGetOperand(value, i)));
        LLVMInsertIntoBuilder(s->k->b, copy);
        LLVMInstructionSetDebugLoc(copy, NULL); /* or a debugger would step back to its line */
    } else {
        copy = bt_restore(s->k, slot_of(s, value));
        bt_list_add(&barrier->saved, value);
    }
    bt_list_add(&barrier->restored, value);
    bt_map_set(&barrier->copies, value, copy);
    return copy;
}

/* Leaves the builder in a block that only the work-items which wait at this barrier reach. */
static void skip_other_items(struct splitter *s, unsigned number)
{
    LLVMBuilderRef b = s->k->b;
    LLVMBasicBlockRef resume = bt_new_block(b, ""), skip = bt_new_block(b, "");
    LLVMValueRef position = bt_restore(s->k, s->position);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, position, bt_i32(b, number), ""), resume, skip);
    LLVMPositionBuilderAtEnd(b, skip);
    LLVMBuildRetVoid(b);
    LLVMPositionBuilderAtEnd(b, resume);
    bt_save(s->k, s->position, bt_i32(b, 0));
}

/* In checked mode, no work-item may be anywhere else. */
static void check_arrival(struct splitter *s, const struct barrier *barrier, unsigned number)
{
    struct bt_kernel *k = s->k;
    LLVMBuilderRef b = k->b;
    struct bt_fault_values fault = {BT_FAULT_BARRIER, .place = bt_place_of_barrier(barrier->call)};
    LLVMValueRef rest = bt_param(k, BT_ITEM_LINEAR_ID);
    for (unsigned d = 0; d < 3 && k->cpu->is_linear; d++) {
        LLVMValueRef size = bt_param(k, BT_ITEM_LOCAL_SIZE + d);
        fault.id[d] = LLVMBuildAdd(b, bt_param(k, BT_ITEM_GLOBAL_ID + d),
                                   LLVMBuildURem(b, rest, size, ""), "");
        rest = LLVMBuildUDiv(b, rest, size, "");
    }
    LLVMValueRef position = bt_restore(k, s->position);
    bt_build_check(k, LLVMBuildICmp(b, LLVMIntEQ, position, bt_i32(b, number), ""), &fault);
    bt_save(k, s->position, bt_i32(b, 0));
}

/* Returns the jump that ends the restoring code. */
static LLVMValueRef write_start(struct splitter *s, struct barrier *barrier, unsigned number)
{
    LLVMBuilderRef b = s->k->b;
    barrier->start = LLVMAppendBasicBlockInContext(LLVMGetBuilderContext(b), s->k->item, "");
    LLVMPositionBuilderAtEnd(b, barrier->start);
    if (s->position && bt_is_checked(s->k))
        check_arrival(s, barrier, number);
    else if (s->position)
        skip_other_items(s, number);
    BT_FOR_EACH (LLVMValueRef, value, barrier->live)
        restore(s, barrier, value);
    return LLVMBuildBr(b, barrier->after);
}

/* ---- Rewiring. A restored value has several definitions now, so it moves to a variable. ---- */

static void move_to_variable(struct splitter *s, LLVMValueRef inst)
{
    if (bt_map_get(&s->variables, inst))
        return;
    LLVMValueRef variable = bt_variable(s->k->b, LLVMTypeOf(inst));
    bt_map_set(&s->variables, inst, variable);
    bt_move_to_memory(s->k->b, inst, variable);
}

static void rewire(struct splitter *s, const struct barrier *barrier, unsigned number,
                   LLVMValueRef resume)
{
    LLVMBuilderRef b = s->k->b;
    LLVMPositionBuilderBefore(b, resume);
    BT_FOR_EACH (LLVMValueRef, value, barrier->restored)
        LLVMBuildStore(b, bt_map_get(&barrier->copies, value), bt_map_get(&s->variables, value));

    LLVMInstructionEraseFromParent(barrier->call);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(barrier->before));
    LLVMPositionBuilderAtEnd(b, barrier->before);
    BT_FOR_EACH (LLVMValueRef, value, barrier->saved)
        bt_save(s->k, slot_of(s, value), bt_read(b, bt_map_get(&s->variables, value)));
    if (s->position)
        bt_save(s->k, s->position, bt_i32(b, number));
    bt_store(b, bt_i32(b, number), bt_param(s->k, BT_PARAM_GROUP_OUT), 4);
    LLVMBuildRetVoid(b);
}

/* ---- Regions ---- */

static void extract_region(struct bt_kernel *k, struct bt_region *region, LLVMBasicBlockRef start)
{
    region->function = bt_clone_from(start);
    LLVMValueRef next = LLVMGetParam(region->function, BT_PARAM_GROUP_OUT);
    BT_FOR_CODE (inst, region->function) {
        if (!LLVMIsAReturnInst(inst))
            continue;
        LLVMValueRef last = LLVMGetPreviousInstruction(inst);
        if (last && bt_address_of(last) == next)
            bt_list_add(&region->successors,
                        k->cpu->regions.items[LLVMConstIntGetZExtValue(LLVMGetOperand(last, 0))]);
        else
            region->may_end = true;
    }
    bt_run_function_passes(k->machine, region->function, "mem2reg");
    bt_annotate_aliasing(k, region->function);
    bt_run_function_passes(k->machine, region->function,
                           "early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
    if (!bt_is_skipped("drop-redundant-saves"))
        bt_drop_redundant_saves(region->function);
    bt_run_function_passes(k->machine, region->function, "dce");
}

static void cut_at_barriers(struct splitter *s)
{
    struct bt_kernel *k = s->k;
    s->in_vector = bt_item_shapes(k, k->item, false);
    s->in_group = bt_item_shapes(k, k->item, true);
    find_live_values(s);
    BT_FOR_EACH (struct barrier *, barrier, s->barriers)
        BT_FOR_EACH (LLVMValueRef, value, barrier->live)
            bt_note_live(&s->sharing, value, barrier_index);
    if (!bt_is_skipped("share-slots"))
        bt_share_slots(&s->sharing, s->in_vector, s->in_group, k->item);
    if (some_may_skip_a_barrier(s)) {
        s->position = bt_new_slot(k, bt_int_type(k->b, 32), BT_VARYING_SHAPE, false);
        bt_position_at_start(k->b, LLVMGetEntryBasicBlock(k->item));
        bt_save(k, s->position, bt_i32(k->b, 0));
    }

    LLVMValueRef *resumes = BT_NEW(LLVMValueRef, s->barriers.count);
    for (unsigned i = 0; i < s->barriers.count; i++)
        resumes[i] = write_start(s, s->barriers.items[i], i + 1);
    BT_FOR_EACH (struct barrier *, barrier, s->barriers)
        BT_FOR_EACH (LLVMValueRef, value, barrier->restored)
            move_to_variable(s, value);
    for (unsigned i = 0; i < s->barriers.count; i++)
        rewire(s, s->barriers.items[i], i + 1, resumes[i]);
}

void bt_split_at_barriers(struct bt_kernel *k)
{
    struct splitter s = {.k = k};
    k->cpu->shared_bytes = BT_SHARED_HEADER_BYTES;
    if (k->has_barriers) {
        find_barriers(&s);
        cut_at_barriers(&s);
    }
    for (unsigned i = 0; i <= s.barriers.count; i++) {
        struct bt_region *region = BT_NEW(struct bt_region, 1);
        region->number = i;
        bt_list_add(&k->cpu->regions, region);
    }
    extract_region(k, k->cpu->regions.items[0], LLVMGetEntryBasicBlock(k->item));
    BT_FOR_EACH (struct barrier *, barrier, s.barriers)
        extract_region(k, k->cpu->regions.items[barrier_index + 1], barrier->start);
    LLVMDeleteFunction(k->item);
    k->item = NULL;
}
