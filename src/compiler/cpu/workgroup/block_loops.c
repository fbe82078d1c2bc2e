/* Cache blocking across a group. Where its rows all walk the same memory in long steps, each would
 * fetch it anew: steps of a power of two fall into few sets of the cache. With a barrier after
 * every few rounds, the first row fetches a block, and the others find it.
 *
 *   before:  for (i = 0; i < n; i++) sum += a[i * pitch + x] * b[i * pitch + y];
 *   after:   for (i = 0; i < n; i++) { if (i % 64 == 0) barrier(); sum += ...; }
 *
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/cpu/analysis/steps.h"
#include "compiler/cpu/workgroup/passes.h"
#include "compiler/lower/subroutines.h"

enum {
    STEPS_IN_BLOCK = 64, /* that many fit any second-level cache, whatever their length */
    USUAL_ROUNDS = 16,   /* of a loop whose count is not known */
    MIN_ROWS = 4,
    MAX_FRAME = 512, /* bytes: each vector will need its own */
};

static bool may_block(const struct bt_kernel *k)
{
    return k->local_size[!k->cpu->axis] >= MIN_ROWS && !k->cpu->is_linear && k->cpu->rows == 1 &&
           !k->has_barriers && !k->has_sub_groups && !bt_is_checked(k) && bt_may_miss_cache(k) &&
           bt_item_functions(k).count == 1 && bt_frame_size(k->item) <= MAX_FRAME;
}

static void note_rounds(const struct bt_loop_facts *facts, void *rounds)
{
    bt_map_set(rounds, facts->header, (void *)(uintptr_t)facts->trip_count);
}

static uint64_t rounds_of(const struct bt_map *rounds, const struct bt_flow_node *loop,
                          uint64_t if_unknown)
{
    uint64_t count = (uintptr_t)bt_map_get(rounds, loop->block);
    return count ? count : if_unknown;
}

/* The long steps that all rows take in a round of the outermost loop `loop`. */
static uint64_t shared_steps(const struct bt_shapes *in_row, const struct bt_shapes *between_rows,
                             const struct bt_map *rounds, const struct bt_flow_node *loop)
{
    uint64_t sum = 0;
    BT_FOR_EACH (struct bt_flow_node *, node, in_row->flow->blocks) {
        if (!bt_flow_contains(loop, node))
            continue;
        uint64_t times = 1;
        for (const struct bt_flow_node *inner = node->scope; inner != loop; inner = inner->scope)
            times = BT_MIN(times * rounds_of(rounds, inner, USUAL_ROUNDS), STEPS_IN_BLOCK);
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            LLVMValueRef address = LLVMIsALoadInst(inst) ? bt_address_of(inst) : NULL;
            if (address && bt_space_of(address) == BT_GLOBAL && !bt_is_uniform(in_row, address) &&
                bt_is_uniform(between_rows, address) &&
                bt_takes_long_steps(in_row->flow, node->scope, address))
                sum += times;
        }
    }
    return sum;
}

/* Puts a loop around it, which starts with the barrier. */
static void block(struct bt_kernel *k, const struct bt_flow *flow, const struct bt_flow_node *loop,
                  unsigned rounds)
{
    LLVMBuilderRef b = k->b;
    LLVMBasicBlockRef head = loop->block, latch = bt_only_latch(head),
                      before = bt_preheader_of(flow, loop);
    LLVMBasicBlockRef outer = bt_split_edge(before, head), again = bt_split_edge(latch, head);

    LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(outer));
    BT_FOR_PHIS (phi, head) {
        unsigned first = LLVMGetIncomingBlock(phi, 1) == outer;
        LLVMValueRef start = LLVMBuildPhi(b, LLVMTypeOf(phi), "");
        bt_add_incoming(start, LLVMGetIncomingValue(phi, first), before);
        bt_add_incoming(start, LLVMGetIncomingValue(phi, !first), again);
        LLVMSetOperand(phi, first, start);
    }
    bt_call_marker(b, BT_BARRIER, NULL, 0);

    bt_position_at_start(b, head);
    LLVMValueRef left = LLVMBuildPhi(b, bt_int_type(b, 32), "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(again));
    LLVMPositionBuilderAtEnd(b, again);
    LLVMValueRef next = LLVMBuildSub(b, left, bt_i32(b, 1), "");
    LLVMBuildCondBr(b, LLVMBuildIsNotNull(b, next, ""), head, outer);
    bt_add_incoming(left, bt_i32(b, rounds), outer);
    bt_add_incoming(left, next, again);
}

void bt_block_loops(struct bt_kernel *k)
{
    if (!may_block(k))
        return;
    struct bt_map rounds = {0};
    bt_visit_loops(k->item, note_rounds, &rounds);
    if (rounds.count == 0)
        return;
    struct bt_kernel turned = bt_trial_copy(k);
    turned.cpu->axis = !k->cpu->axis;
    const struct bt_shapes *in_row = bt_item_shapes(k, k->item, false);
    const struct bt_shapes *between_rows = bt_item_shapes(&turned, k->item, false);
    const struct bt_shapes *in_group = bt_item_shapes(k, k->item, true);

    const struct bt_flow_node *best = NULL;
    uint64_t most = 0;
    BT_FOR_EACH (struct bt_flow_node *, loop, in_row->flow->nodes) {
        if (!loop->header || loop->scope || !bt_all_or_none_reach(in_group, loop->block))
            continue;
        uint64_t steps = shared_steps(in_row, between_rows, &rounds, loop);
        if (steps > most && steps * rounds_of(&rounds, loop, UINT32_MAX) > 2 * STEPS_IN_BLOCK) {
            best = loop;
            most = steps;
        }
    }
    if (!best)
        return;
    unsigned length = bt_divide_up(STEPS_IN_BLOCK, most);
    bt_remark(k, "the rows of a group take turns, after %u rounds of a loop", length);
    block(k, in_row->flow, best, length);
    k->has_barriers = k->cpu->interrupts_vectors = true;
    bt_canonicalise_flow(k->machine, k->item);
}
