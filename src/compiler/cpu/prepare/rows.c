/* Unrolls the loops in which each work-item walks along a row of its own, so that
 * bt_merge_accesses() can turn their gathers into a few short loads and a transposition.
 *
 *   before:  for (j = 0; j < n; j++)     sum += a[id * n + j];
 *   after:   for (j = 0; j < n; j += 4)  { sum += a[id * n + j]; ... + j + 3]; }  and the rest
 *
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/analysis/address.h"
#include "compiler/cpu/prepare/passes.h"

enum { ROW_BYTES = 16, MAX_COPIES = 8, MAX_INSTRUCTIONS = 60 };

/* How much a phi of `loop` grows in each iteration, in bytes for a pointer; 0 for any other value.
 */
static int64_t step_of(const struct bt_shapes *shapes, LLVMBasicBlockRef loop, LLVMValueRef value)
{
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop)
        return 0;
    LLVMValueRef next = bt_incoming_from(value, loop);
    if (bt_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind)) {
        struct bt_address address = bt_decompose_address(shapes, next);
        return address.root == value && address.term_count == 0 ? address.constant : 0;
    }
    bool counts = bt_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == value &&
                  LLVMIsAConstantInt(LLVMGetOperand(next, 1));
    return counts ? LLVMConstIntGetSExtValue(LLVMGetOperand(next, 1)) : 0;
}

/* How many iterations of this load make a row; 0 if it does not walk along one. */
static unsigned iterations_in_row(const struct bt_kernel *k, const struct bt_shapes *shapes,
                                  LLVMValueRef load)
{
    struct bt_access access = bt_classify_access(k->cpu->target, shapes, load);
    if (access.pattern != BT_SCATTERED && access.pattern != BT_INTERLEAVED &&
        access.certainty != BT_POSSIBLE)
        return 0;
    LLVMBasicBlockRef loop = LLVMGetInstructionParent(load);
    struct bt_address address = bt_decompose_address(shapes, bt_address_of(load));
    uint64_t step = step_of(shapes, loop, address.root);
    for (unsigned i = 0; i < BT_MIN(address.term_count, BT_MAX_TERMS); i++)
        step += (uint64_t)address.terms[i].factor * step_of(shapes, loop, address.terms[i].value);
    if (step != access.element_bytes * access.element_count)
        return 0;
    /* Rows that reach from one lane to the next are read as whole vectors. */
    struct bt_shape shape = bt_shape_of(shapes, bt_address_of(load));
    uint64_t to_next = shape.certainty <= BT_LIKELY && shape.stride > 0 ? shape.stride / step : 0;
    bool shuffles_well = to_next && to_next <= k->cpu->target->vector_bytes / 8;
    return BT_MIN(shuffles_well ? to_next : ROW_BYTES / step, MAX_COPIES);
}

static unsigned unroll_count_for(const struct bt_kernel *k, const struct bt_shapes *shapes,
                                 LLVMBasicBlockRef loop)
{
    unsigned copies = 0, length = 0;
    BT_FOR_INSTRUCTIONS (inst, loop) {
        unsigned iterations = LLVMIsALoadInst(inst) ? iterations_in_row(k, shapes, inst) : 0;
        copies = BT_MAX(copies, iterations);
        length++;
    }
    return length <= MAX_INSTRUCTIONS ? copies : 0;
}

void bt_unroll_rows(struct bt_kernel *k)
{
    const struct bt_shapes *shapes = bt_item_shapes(k, k->item, false);
    bool any = false;
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks) {
        bool is_whole_loop = bt_flow_is_header(node) && node->successors.count == 0;
        unsigned copies = is_whole_loop ? unroll_count_for(k, shapes, node->block) : 0;
        if (copies > 1)
            bt_request_unroll_count(LLVMGetBasicBlockTerminator(node->block), copies);
        any |= copies > 1;
    }
    if (any)
        bt_run_function_passes(k->machine, k->item,
                               "loop-unroll<no-partial;no-peeling;no-upperbound;no-runtime;"
                               "full-unroll-max=0>,instcombine<no-verify-fixpoint>,simplifycfg");
}
