/* A vector starts at a multiple of its lanes, so they differ only in the low bits of a local id.
 * Kernels that cut an id into a row and a column get strides from that, without guards.
 *
 *   before:  row = id / 16;           column = id % 16;                       with 8 lanes
 *   after:   row = (id - lane) / 16;  column = (id - lane) % 16 + lane;
 *
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/cpu/prepare/passes.h"
#include "compiler/ir/debug_options.h"

struct splitter {
    struct bt_kernel *k;
    const struct bt_shapes *shapes;
    struct bt_map moving; /* the bits in which lanes may differ, of values where those are known */
    struct bt_map first;  /* of the same values: what they are in the first lane */
};

static uint64_t moving_bits(const struct splitter *s, LLVMValueRef value)
{
    if (bt_map_get(&s->first, value))
        return (uintptr_t)bt_map_get(&s->moving, value);
    return bt_is_uniform(s->shapes, value) ? 0 : UINT64_MAX;
}

/* They are below bit 15, so neither a sign nor a width matters. */
static uint64_t moving_bits_of_result(const struct splitter *s, LLVMValueRef inst)
{
    if (!LLVMIsABinaryOperator(inst) && !LLVMIsACastInst(inst))
        return UINT64_MAX;
    LLVMValueRef last = LLVMGetOperand(inst, bt_operand_count(inst) - 1);
    uint64_t left = moving_bits(s, LLVMGetOperand(inst, 0)), right = moving_bits(s, last);
    uint64_t constant = LLVMIsAConstantInt(last) ? LLVMConstIntGetZExtValue(last) : UINT64_MAX;
    if ((left | right) > INT16_MAX)
        return UINT64_MAX;
    switch (bt_opcode(inst)) {
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: return left;
    case LLVMAnd: return (left | right) & constant;
    case LLVMOr: return LLVMIsAConstantInt(last) ? left & ~constant : left | right;
    case LLVMXor: return left | right;
    case LLVMShl: return constant < 16 ? left << constant : UINT64_MAX;
    case LLVMLShr:
    case LLVMAShr: return constant < 32 ? left >> constant : UINT64_MAX;
    case LLVMAdd: {
        LLVMValueRef steady = right ? LLVMGetOperand(inst, 0) : last;
        bool carries = (left && right) || bt_known_divisor(steady, inst) <= (left | right);
        return carries ? UINT64_MAX : left | right;
    }
    default: return UINT64_MAX;
    }
}

static LLVMValueRef in_first_lane(const struct splitter *s, LLVMValueRef value)
{
    LLVMValueRef first = bt_map_get(&s->first, value);
    return first ? first : value;
}

static void note(struct splitter *s, LLVMValueRef value, LLVMValueRef first, uint64_t moving)
{
    bt_map_set(&s->first, value, first);
    bt_map_set(&s->moving, value, (void *)(uintptr_t)moving);
}

/* Returns what is to replace it, if anything. */
static LLVMValueRef visit(struct splitter *s, LLVMValueRef inst)
{
    LLVMBuilderRef b = s->k->b;
    LLVMTypeRef type = LLVMTypeOf(inst);
    if ((type != bt_int_type(b, 32) && type != bt_int_type(b, 64)) ||
        bt_is_uniform(s->shapes, inst))
        return NULL;
    uint64_t moving = moving_bits_of_result(s, inst);
    if (moving > INT16_MAX)
        return NULL;

    LLVMValueRef operands[2] = {0};
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        operands[i] = in_first_lane(s, LLVMGetOperand(inst, i));
    bt_position_after(b, inst);
    LLVMValueRef first = bt_insert_copy(b, inst, operands), whole = LLVMGetOperand(inst, 0);
    note(s, inst, first, moving);
    if (moving == 0)
        return first;
    if (bt_opcode(inst) != LLVMAnd || !LLVMIsAConstantInt(operands[1]) ||
        moving != moving_bits(s, whole))
        return NULL;
    LLVMValueRef sum = LLVMBuildAdd(b, first, LLVMBuildSub(b, whole, operands[0], ""), "");
    note(s, sum, first, moving);
    return sum;
}

void bt_split_id_bits(struct bt_kernel *k, LLVMValueRef function)
{
    if (bt_is_skipped("split-id-bits")) /* plans call this too */
        return;
    LLVMValueRef id = LLVMGetParam(function, k->cpu->is_linear ? BT_ITEM_LINEAR_ID
                                                               : BT_ITEM_LOCAL_ID + k->cpu->axis);
    if (!LLVMGetFirstUse(id))
        return;
    struct splitter s = {.k = k, .shapes = bt_item_shapes(k, function, false)};
    struct bt_list code = {0};
    BT_FOR_EACH (struct bt_flow_node *, node, s.shapes->flow->blocks)
        BT_FOR_INSTRUCTIONS (inst, node->block)
            bt_list_add(&code, inst);
    bt_position_at_start(k->b, LLVMGetEntryBasicBlock(function));
    note(&s, id, LLVMBuildSub(k->b, id, LLVMGetParam(function, BT_ITEM_LANE), ""),
         k->cpu->lanes - 1);
    BT_FOR_EACH (LLVMValueRef, inst, code) {
        LLVMValueRef replacement = visit(&s, inst);
        if (!replacement)
            continue;
        if (!bt_map_get(&s.first, replacement))
            note(&s, replacement, replacement, 0);
        LLVMReplaceAllUsesWith(inst, replacement);
    }
    bt_run_function_passes(k->machine, function, "dce");
}

void bt_split_ids_of_regions(struct bt_kernel *k)
{
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions) {
        struct bt_kernel own = bt_as_in_region(k, region);
        if (own.cpu->lanes > 1)
            bt_split_id_bits(&own, region->function);
    }
}
