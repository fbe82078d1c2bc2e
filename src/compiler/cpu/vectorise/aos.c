#include "compiler/cpu/vectorise/aos.h"

static bool is_vector(LLVMValueRef value)
{
    return bt_is_kind(LLVMTypeOf(value), LLVMVectorTypeKind);
}

bool bt_involves_vectors(LLVMValueRef inst)
{
    bool any = is_vector(inst);
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        any |= is_vector(LLVMGetOperand(inst, i));
    return any;
}

/* ---- What has an AoS form ---- */

static bool holds_bytes(LLVMValueRef inst, LLVMValueRef value)
{
    return bt_is_machine_word(
        LLVMSizeOfTypeInBits(bt_layout_of(inst), bt_scalar_type(LLVMTypeOf(value))));
}

static bool has_constant_index(LLVMValueRef inst)
{
    LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(inst, bt_operand_count(inst) - 1));
    return index && LLVMConstIntGetZExtValue(index) < bt_length_of(LLVMGetOperand(inst, 0));
}

static bool has_aos_form(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                         LLVMValueRef inst)
{
    if (bt_address_of(inst))
        return bt_classify_access(target, shapes, inst).pattern != BT_PER_LANE;
    if (bt_is_division(inst))
        return LLVMIsConstant(LLVMGetOperand(inst, 1));
    switch (bt_opcode(inst)) {
    case LLVMExtractElement:
    case LLVMInsertElement: return has_constant_index(inst);
    case LLVMBitCast: return holds_bytes(inst, inst) && holds_bytes(inst, LLVMGetOperand(inst, 0));
    case LLVMCall: return bt_widen_intrinsic(inst, shapes->options.lanes) != NULL;
    case LLVMGetElementPtr:
    case LLVMExtractValue:
    case LLVMInsertValue: return false;
    default: return true;
    }
}

static bool is_aggregate_of_vectors(LLVMTypeRef type)
{
    bool any = false;
    unsigned members = bt_is_kind(type, LLVMStructTypeKind)  ? LLVMCountStructElementTypes(type)
                       : bt_is_kind(type, LLVMArrayTypeKind) ? 1
                                                             : 0;
    for (unsigned i = 0; i < members; i++) {
        LLVMTypeRef member = bt_member_type(type, i);
        any |= bt_is_kind(member, LLVMVectorTypeKind) || is_aggregate_of_vectors(member);
    }
    return any;
}

bool bt_has_aos_form(const struct bt_subtarget *target, const struct bt_shapes *shapes)
{
    bool any = false;
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks) {
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            if (is_aggregate_of_vectors(LLVMTypeOf(inst)))
                return false;
            if (!bt_involves_vectors(inst) || bt_is_uniform(shapes, inst))
                continue;
            if (!has_aos_form(target, shapes, inst))
                return false;
            any = true;
        }
    }
    return any;
}

/* ---- Arithmetic ---- */

/* `pattern` picks each of `count` elements from one work-item's two operands, as a shuffle does. */
static LLVMValueRef shuffle_each(struct bt_widener *w, LLVMValueRef first, LLVMValueRef second,
                                 const int *pattern, unsigned count)
{
    int length = (int)(bt_length_of(first) / w->lanes), *indices = BT_NEW(int, count * w->lanes);
    for (unsigned at = 0; at < count * w->lanes; at++) {
        int from = pattern[at % count], start = (int)(at / count) * length;
        indices[at] = from < 0        ? -1
                      : from < length ? start + from
                                      : (int)bt_length_of(first) + start + from - length;
    }
    return bt_shuffle(w->b, first, second, indices, count * w->lanes);
}

static LLVMValueRef rearrange(struct bt_widener *w, LLVMValueRef inst)
{
    unsigned count = bt_length_of(inst);
    LLVMValueRef first = bt_vector_of(w, LLVMGetOperand(inst, 0)), second = NULL;
    int *pattern = BT_NEW(int, count);
    if (LLVMIsAShuffleVectorInst(inst)) {
        second = bt_vector_of(w, LLVMGetOperand(inst, 1));
        for (unsigned i = 0; i < count; i++)
            pattern[i] = LLVMGetMaskValue(inst, i);
        return shuffle_each(w, first, second, pattern, count);
    }
    unsigned index = LLVMConstIntGetZExtValue(LLVMGetOperand(inst, bt_operand_count(inst) - 1));
    if (LLVMIsAExtractElementInst(inst))
        return shuffle_each(w, first, NULL, &(int){(int)index}, 1);
    second = bt_spread(w, bt_vector_of(w, LLVMGetOperand(inst, 1)), LLVMTypeOf(first));
    for (unsigned i = 0; i < count; i++)
        pattern[i] = (int)(i == index ? count + i : i);
    return shuffle_each(w, first, second, pattern, count);
}

LLVMValueRef bt_widen_aos(struct bt_widener *w, LLVMValueRef inst)
{
    if (LLVMIsAShuffleVectorInst(inst) || LLVMIsAExtractElementInst(inst) ||
        LLVMIsAInsertElementInst(inst))
        return rearrange(w, inst);
    if (LLVMIsACallInst(inst))
        return bt_call_wide(w, inst, bt_widen_intrinsic(inst, w->lanes));

    LLVMTypeRef type = bt_wide_part_type(w, LLVMTypeOf(inst), 0);
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(inst));
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        operands[i] = bt_vector_of(w, LLVMGetOperand(inst, i));
    if (LLVMIsASelectInst(inst))
        operands[0] = bt_spread(w, operands[0], type);
    return bt_copy_with(w, inst, type, operands);
}

/* ---- Memory ---- */

void bt_move_aos(struct bt_widener *w, const struct bt_move *move, LLVMValueRef mask)
{
    LLVMTypeRef type = bt_accessed_type(move->inst), wide = bt_wide_part_type(w, type, 0);
    LLVMValueRef address = bt_base_of(w, bt_address_of(move->inst));
    if (move->access.pattern == BT_SAME_ADDRESS)
        move->elements[0] = bt_repeat(
            w->b, bt_inherit_aliasing(bt_load(w->b, type, address, 1), move->inst), w->lanes);
    else
        bt_move_at(w, move, wide, move->elements, address, mask ? bt_spread(w, mask, wide) : NULL);
}

void bt_move_aos_rows(struct bt_widener *w, const struct bt_move *move)
{
    LLVMBuilderRef b = w->b;
    LLVMTypeRef type = bt_accessed_type(move->inst);
    unsigned count = bt_element_count(type);
    bool is_load = LLVMIsALoadInst(move->inst);
    LLVMValueRef *addresses = bt_in_each_lane(w, bt_address_of(move->inst));
    LLVMValueRef *rows = BT_NEW(LLVMValueRef, w->lanes);

    /* Inactive lanes store to a variable that nobody reads. */
    LLVMValueRef nowhere = NULL;
    if (!is_load && w->mask)
        nowhere = LLVMBuildPointerCast(b, bt_variable(b, type), LLVMTypeOf(addresses[0]), "");
    for (unsigned i = 0; i < w->lanes; i++) {
        LLVMValueRef address = addresses[i];
        if (nowhere)
            address = LLVMBuildSelect(b, LLVMBuildExtractElement(b, w->mask, bt_i64(b, i), ""),
                                      address, nowhere, "");
        if (!is_load)
            rows[i] = bt_slice(b, move->elements[0], i * count, count);
        bt_move_at(w, move, type, &rows[i], address, NULL);
    }
    if (is_load)
        move->elements[0] = bt_concatenate(b, rows, w->lanes);
}
