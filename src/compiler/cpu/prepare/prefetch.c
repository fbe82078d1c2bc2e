/* Asks early for the global memory that an access will reach a little later: in a later round of
 * its loop, or outside loops, in a later group. The processor's own prefetcher follows neither long
 * strides nor tiles, and Zen's does not see masked accesses.
 *
 *   before:  for (i = id; i < n; i += size) { x = in[i]; ... }
 *   after:   for (i = id; i < n; i += size) { x = in[i]; ... prefetch(&in[i + 4 * size]); }
 *
 * The vectoriser decides how many lines that takes. Requires: bt_canonicalise_flow().
 */
#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/analysis/address.h"
#include "compiler/cpu/analysis/steps.h"
#include "compiler/cpu/prepare/passes.h"

#include <stdlib.h>

enum {
    ACCESSES_AHEAD = 1024,    /* outside loops */
    INSTRUCTIONS_AHEAD = 160, /* of a loop without barriers, */
    MAX_ROUNDS_AHEAD = 8,     /* but no more rounds than this */
    ROW_BYTES = 32,
    LONG_ROW = 64, /* in work-items */
    FEW_STREAMS = 6,
    MAX_PREFETCHES = 48,
};

struct prefetcher {
    struct bt_kernel *k;
    const struct bt_shapes *shapes;
    const struct bt_flow_node *loop; /* around the access, or NULL */
    unsigned distance;               /* in its rounds, or in groups */
    unsigned item_accesses;          /* outside loops */
    struct bt_list streams;          /* struct bt_address */
};

/* ---- The address ---- */

/* What a value will be, as far as that is plain to see. What is loaded is taken to stay. */
static LLVMValueRef later(const struct prefetcher *p, LLVMValueRef value, unsigned depth)
{
    LLVMBuilderRef b = p->k->b;
    if (!p->loop && value == bt_param(p->k, BT_ITEM_GROUP_ID))
        return LLVMBuildAdd(b, value, bt_i64(b, p->distance), "");
    if (!p->loop && value == bt_param(p->k, BT_ITEM_GLOBAL_ID))
        return LLVMBuildAdd(b, value, bt_i64(b, p->distance * p->k->local_size[0]), "");

    LLVMValueRef increment = bt_increment_of(p->shapes->flow, p->loop, value);
    LLVMValueRef inst = increment ? increment : value;
    if (!bt_is_in_loop(p->shapes->flow, p->loop, inst) || !bt_may_recompute(inst) ||
        depth == BT_MAX_ADDRESS_DEPTH)
        return value;
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(inst));
    bool moves = increment != NULL;
    for (unsigned i = 0; i < bt_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (increment && operand != value)
            operands[i] = LLVMBuildMul(b, operand, bt_int_like(operand, p->distance), "");
        else
            operands[i] = increment ? operand : later(p, operand, depth + 1);
        moves |= operands[i] != operand;
    }
    return moves ? bt_insert_copy(b, inst, operands) : value;
}

/* ---- Which accesses ---- */

static bool is_new_stream(struct prefetcher *p, const struct bt_address *address)
{
    BT_FOR_EACH (struct bt_address *, stream, p->streams)
        if (bt_differ_by_constant(stream, address) &&
            llabs(stream->constant - address->constant) < BT_CACHE_LINE)
            return false;
    struct bt_address *copy = BT_NEW(struct bt_address, 1);
    *copy = *address;
    bt_list_add(&p->streams, copy);
    return true;
}

static unsigned rounds_ahead(const struct prefetcher *p)
{
    unsigned length = 0;
    BT_FOR_EACH (struct bt_flow_node *, node, p->shapes->flow->blocks) {
        if (!bt_flow_contains(p->loop, node))
            continue;
        BT_FOR_INSTRUCTIONS (inst, node->block)
            length += node->scope != p->loop || bt_calls(inst, BT_BARRIER) ? INSTRUCTIONS_AHEAD : 1;
    }
    return BT_MIN((INSTRUCTIONS_AHEAD + length - 1) / length, MAX_ROUNDS_AHEAD);
}

/* After the block's own accesses, which are more urgent, and which it would keep from joining. */
static LLVMValueRef place_for(LLVMValueRef inst)
{
    while (!LLVMIsATerminatorInst(inst) && !bt_calls(inst, BT_BARRIER))
        inst = LLVMGetNextInstruction(inst);
    return inst;
}

/* Along long rows the processor does nearly as well, so there it must come cheap. */
static bool may_gain(const struct prefetcher *p, LLVMValueRef address)
{
    if (p->loop)
        return bt_takes_long_steps(p->shapes->flow, p->loop, address);
    const uint32_t *size = p->k->local_size;
    bool is_tile = size[0] < LONG_ROW && size[1] > 1;
    return is_tile || (bt_shape_of(p->shapes, address).certainty == BT_PROVEN &&
                       p->item_accesses <= FEW_STREAMS);
}

static unsigned groups_ahead(const struct prefetcher *p)
{
    const uint32_t *size = p->k->local_size;
    unsigned items = size[0] * size[1] * size[2] / p->k->cpu->rows;
    return bt_divide_up(ACCESSES_AHEAD, items * p->item_accesses);
}

static void consider(struct prefetcher *p, LLVMValueRef access)
{
    if (!may_gain(p, bt_address_of(access)))
        return;
    LLVMBuilderRef b = p->k->b;
    p->distance = p->loop ? rounds_ahead(p) : groups_ahead(p);

    LLVMPositionBuilderBefore(b, place_for(access));
    LLVMValueRef address = later(p, bt_address_of(access), 0);
    struct bt_address now = bt_decompose_address(p->shapes, bt_address_of(access));
    if (address == bt_address_of(access) || !is_new_stream(p, &now))
        return;
    LLVMValueRef prefetch = bt_build_prefetch(b, address);
    if (LLVMStoreSizeOfType(bt_layout_of(access), bt_accessed_type(access)) >= ROW_BYTES)
        bt_set_flag(prefetch, BT_PREFETCHES_ROW);
}

static bool is_candidate(const struct prefetcher *p, LLVMValueRef inst)
{
    return bt_is_plain_access(inst) && bt_space_of(bt_address_of(inst)) == BT_GLOBAL &&
           (p->loop || !bt_is_uniform(p->shapes, bt_address_of(inst)));
}

void bt_insert_prefetches(struct bt_kernel *k)
{
    if (!k->local_size[0] || !bt_may_miss_cache(k))
        return;
    struct prefetcher p = {.k = k, .shapes = bt_item_shapes(k, k->item, false)};
    BT_FOR_EACH (struct bt_flow_node *, node, p.shapes->flow->blocks)
        BT_FOR_INSTRUCTIONS (inst, node->block)
            p.item_accesses += !node->scope && is_candidate(&p, inst);
    BT_FOR_EACH (struct bt_flow_node *, node, p.shapes->flow->blocks) {
        p.loop = node->scope;
        BT_FOR_INSTRUCTIONS (inst, node->block)
            if (is_candidate(&p, inst) && p.streams.count < MAX_PREFETCHES)
                consider(&p, inst);
    }
    if (p.streams.count >
        0) /* early-cse removes the phis at loop exits, and lcssa puts them back */
        bt_run_function_passes(k->machine, k->item, "early-cse,lcssa");
}
