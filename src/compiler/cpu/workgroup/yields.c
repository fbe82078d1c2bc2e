/* Lets a sub-group that waits for another one give way to it, which is the independent forward
 * progress that cl_khr_subgroups promises.
 *
 *   before:  while (!ready) {}
 *   after:   while (!ready) { position = 1; unfinished = true; return; resume_1:; }
 *
 * The places are marked in the scalar function. The cuts are made in the vector one, so that a
 * sub-group stays together. The group loop runs the region again while any vector is unfinished.
 */
#include "compiler/analysis/spin_loops.h"
#include "compiler/cpu/workgroup/passes.h"

enum { FINISHED = 0 }; /* a position; the others number the yields */

void bt_mark_yields(struct bt_kernel *k)
{
    bt_canonicalise_flow(k->machine, k->item);
    LLVMContextRef context = LLVMGetBuilderContext(k->b);
    const struct bt_flow *flow = bt_analyse_flow(k->item);
    struct bt_list loops = bt_find_spin_loops(flow);
    if (loops.count == 0)
        return;
    k->cpu->interrupts_vectors = true;

    LLVMValueRef yield = LLVMAddFunction(
        k->module, BT_YIELD, LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false));
    bt_add_attribute(yield, LLVMAttributeFunctionIndex, "convergent", 0);
    BT_FOR_EACH (struct bt_flow_node *, loop, loops) {
        struct bt_list predecessors = bt_predecessors(loop->block);
        BT_FOR_EACH (LLVMBasicBlockRef, block, predecessors) {
            const struct bt_flow_node *node = bt_flow_node_of(flow, block);
            if (!node || !bt_flow_contains(loop, node))
                continue;
            bt_position_at_start(k->b, bt_split_edge(block, loop->block));
            bt_call(k->b, yield, NULL, 0);
        }
    }
}

static LLVMValueRef field_of(struct bt_kernel *k, unsigned parameter, uint64_t offset)
{
    return bt_offset(k->b, LLVMGetParam(bt_current_function(k->b), parameter),
                     bt_i64(k->b, offset));
}

/* The builder is in the new entry block. */
static LLVMValueRef new_saved(struct bt_kernel *k, LLVMTypeRef type)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(k->module);
    return field_of(
        k, BT_PARAM_SAVED,
        bt_reserve(&k->cpu->saved_bytes, LLVMABISizeOfType(layout, type), BT_CACHE_LINE));
}

static void keep_in_scratch(struct bt_kernel *k, LLVMValueRef inst, LLVMValueRef dispatch)
{
    LLVMPositionBuilderBefore(k->b, dispatch);
    bt_move_to_memory(k->b, inst, new_saved(k, LLVMTypeOf(inst)));
}

static bool lives_into(LLVMValueRef inst, const struct bt_list *blocks)
{
    struct bt_list live = bt_blocks_where_live(inst);
    BT_FOR_EACH (LLVMBasicBlockRef, block, *blocks)
        if (bt_list_has(&live, block))
            return true;
    return false;
}

/* Returns the blocks that follow the yields, each of which still has one predecessor. */
static struct bt_list split_at_yields(LLVMValueRef function)
{
    struct bt_list resumes = {0};
    BT_FOR_CODE (inst, function) {
        if (bt_calls(inst, BT_YIELD)) {
            bt_list_add(&resumes, bt_split_before(inst));
            LLVMInstructionEraseFromParent(inst);
        }
    }
    return resumes;
}

/* Returns the switch that sends an unfinished vector back to where it was. */
static LLVMValueRef make_dispatch(struct bt_kernel *k, LLVMValueRef function,
                                  LLVMValueRef *position)
{
    LLVMBuilderRef b = k->b;
    LLVMTypeRef i32 = bt_int_type(b, 32);
    LLVMValueRef first = bt_first_instruction(function);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMBasicBlockRef start = bt_open_gap(b, first), finished = bt_new_block(b, "");
    *position = new_saved(k, i32);

    LLVMValueRef again = bt_load(b, i32, field_of(k, BT_PARAM_GROUP_IN, BT_UNFINISHED_OFFSET), 4);
    LLVMValueRef where = LLVMBuildSelect(b, LLVMBuildIsNotNull(b, again, ""),
                                         bt_load(b, i32, *position, 4), bt_i32(b, UINT32_MAX), "");
    bt_store(b, bt_i32(b, FINISHED), *position, 4);
    LLVMValueRef dispatch = LLVMBuildSwitch(b, where, start, 1);
    LLVMAddCase(dispatch, bt_i32(b, FINISHED), finished);
    LLVMPositionBuilderAtEnd(b, finished);
    LLVMBuildRetVoid(b);
    return dispatch;
}

static void cut_region(struct bt_kernel *k, struct bt_region *region)
{
    LLVMBuilderRef b = k->b;
    bt_run_function_passes(k->machine, region->function, "mem2reg,adce");
    struct bt_list resumes = split_at_yields(region->function), live = {0};
    region->yields = resumes.count > 0;
    if (!region->yields)
        return;

    LLVMValueRef position, dispatch = make_dispatch(k, region->function, &position);
    BT_FOR_CODE (inst, region->function)
        if (!LLVMIsAAllocaInst(inst) && lives_into(inst, &resumes))
            bt_list_add(&live, inst);
    BT_FOR_EACH (LLVMValueRef, inst, live)
        keep_in_scratch(k, inst, dispatch);

    BT_FOR_EACH (LLVMBasicBlockRef, resume, resumes) {
        LLVMBasicBlockRef before = bt_predecessors(resume).items[0];
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
        LLVMPositionBuilderAtEnd(b, before);
        bt_store(b, bt_i32(b, resume_index + 1), position, 4);
        bt_store(b, bt_i32(b, 1), field_of(k, BT_PARAM_GROUP_OUT, BT_UNFINISHED_OFFSET), 4);
        LLVMBuildRetVoid(b);
        LLVMAddCase(dispatch, bt_i32(b, resume_index + 1), resume);
    }
}

void bt_cut_at_yields(struct bt_kernel *k)
{
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions)
        cut_region(k, region);
}
