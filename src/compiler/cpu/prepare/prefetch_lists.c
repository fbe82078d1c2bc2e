/* Where each work-item walks a short list whose start it looks up, as in a sparse matrix, the lists
 * mostly lie end to end. But every list ends in a mispredicted branch, so few loads are in flight.
 *
 *   before:  for (e = start[id]; e < start[id + 1]; e++) sum += values[e];
 *   after:   prefetch(&values[start[id]] + 1 KiB); for (...) sum += values[e];
 */
#include "compiler/cpu/analysis/steps.h"
#include "compiler/cpu/prepare/passes.h"

enum { BYTES_AHEAD = 1024, MAX_SIZE = 1000 /* instructions: longer kernels hide the wait */ };

struct list_loop {
    LLVMBuilderRef b;
    const struct bt_flow *flow;
    const struct bt_flow_node *loop;
    LLVMBasicBlockRef preheader;
};

/* An index, or a pointer that has been moved by one. */
static bool is_looked_up(LLVMValueRef start)
{
    if (LLVMIsAGetElementPtrInst(start))
        start = LLVMGetOperand(start, bt_operand_count(start) - 1);
    if (bt_opcode(start) == LLVMShl)
        start = LLVMGetOperand(start, 0);
    return LLVMIsALoadInst(LLVMIsACastInst(start) ? LLVMGetOperand(start, 0) : start);
}

/* NULL unless it follows plainly from a counter that starts at a value which was looked up. */
static LLVMValueRef in_first_round(const struct list_loop *l, LLVMValueRef value, unsigned depth)
{
    if (!bt_is_in_loop(l->flow, l->loop, value))
        return value;
    if (bt_increment_of(l->flow, l->loop, value)) {
        LLVMValueRef start = bt_incoming_from(value, l->preheader);
        return is_looked_up(start) ? start : NULL;
    }
    if (!bt_may_recompute(value) || depth == BT_MAX_ADDRESS_DEPTH)
        return NULL;
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(value));
    for (unsigned i = 0; i < bt_operand_count(value); i++)
        if (!(operands[i] = in_first_round(l, LLVMGetOperand(value, i), depth + 1)))
            return NULL;
    return bt_insert_copy(l->b, value, operands);
}

void bt_prefetch_lists(struct bt_kernel *k)
{
    if (!k->local_size[0] || !bt_may_miss_cache(k) || k->is_unoptimised ||
        bt_instruction_count(k->item) > MAX_SIZE)
        return;
    bt_canonicalise_flow(k->machine, k->item);
    struct list_loop l = {.b = k->b, .flow = bt_analyse_flow(k->item)};
    BT_FOR_EACH (struct bt_flow_node *, node, l.flow->blocks) {
        if (!bt_flow_is_header(node))
            continue;
        l.loop = node->scope;
        l.preheader = bt_preheader_of(l.flow, l.loop);
        LLVMPositionBuilderBefore(k->b, LLVMGetBasicBlockTerminator(l.preheader));
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            LLVMValueRef address = LLVMIsALoadInst(inst) ? bt_address_of(inst) : NULL;
            if (!address || bt_space_of(address) != BT_GLOBAL ||
                !bt_is_in_loop(l.flow, l.loop, address) ||
                bt_takes_long_steps(l.flow, l.loop, address))
                continue;
            LLVMValueRef first = in_first_round(&l, address, 0);
            if (first)
                bt_build_prefetch(k->b, bt_offset(k->b, first, bt_i64(k->b, BYTES_AHEAD)));
        }
    }
}
