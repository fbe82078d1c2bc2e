#include "compiler/cpu/vectorise/emitter/per_lane.h"

/* What a lane's scalar is kept as in an array: a type without padding or packed bits. */
static LLVMTypeRef stored_type(LLVMBuilderRef b, LLVMTypeRef scalar)
{
    if (!bt_is_kind(scalar, LLVMIntegerTypeKind))
        return scalar;
    unsigned bits = 8;
    while (bits < LLVMGetIntTypeWidth(scalar))
        bits *= 2;
    return bt_int_type(b, bits);
}

static LLVMValueRef resize(LLVMBuilderRef b, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildIntCast2(b, value, type, false, "");
}

static LLVMValueRef *new_arrays(struct bt_widener *w, LLVMTypeRef type)
{
    LLVMValueRef *arrays = BT_NEW(LLVMValueRef, bt_part_count(type));
    for (unsigned i = 0; i < bt_part_count(type); i++) {
        LLVMTypeRef element = stored_type(w->b, bt_part_type(type, i));
        arrays[i] = bt_variable(w->b, LLVMArrayType2(element, w->lanes));
        LLVMSetAlignment(arrays[i], w->target->vector_bytes);
    }
    return arrays;
}

static LLVMTypeRef element_type(LLVMValueRef array)
{
    return LLVMGetElementType(LLVMGetAllocatedType(array));
}

static LLVMValueRef element_address(LLVMBuilderRef b, LLVMValueRef array, LLVMValueRef lane)
{
    return LLVMBuildInBoundsGEP2(b, element_type(array), array, &lane, 1, "");
}

/* NULL for an operand that each lane can work out for itself. */
static LLVMValueRef *spill(struct bt_widener *w, LLVMValueRef operand)
{
    if (bt_shape_of(w->shapes, operand).certainty == BT_PROVEN)
        return NULL;
    LLVMValueRef *arrays = new_arrays(w, LLVMTypeOf(operand));
    const LLVMValueRef *parts = bt_parts_of(w, operand);
    for (unsigned i = 0; i < bt_part_count(LLVMTypeOf(operand)); i++)
        bt_store(w->b, resize(w->b, parts[i], bt_wide_type(w, element_type(arrays[i]))), arrays[i],
                 w->target->vector_bytes);
    return arrays;
}

static LLVMValueRef operand_in_lane(struct bt_widener *w, LLVMValueRef operand,
                                    const LLVMValueRef *arrays, LLVMValueRef lane)
{
    if (!arrays)
        return bt_value_in_lane(w, operand, lane);
    LLVMTypeRef type = LLVMTypeOf(operand);
    LLVMValueRef *scalars = BT_NEW(LLVMValueRef, bt_part_count(type));
    for (unsigned i = 0; i < bt_part_count(type); i++) {
        LLVMValueRef address = element_address(w->b, arrays[i], lane);
        scalars[i] = resize(w->b, LLVMBuildLoad2(w->b, element_type(arrays[i]), address, ""),
                            bt_part_type(type, i));
    }
    return bt_join_parts(w->b, type, scalars);
}

void bt_widen_per_lane(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    LLVMTypeRef type = LLVMTypeOf(inst);
    unsigned operand_count = bt_operand_count(inst), part_count = bt_part_count(type);
    LLVMValueRef **spilled = BT_NEW(LLVMValueRef *, operand_count);
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, operand_count), *results = new_arrays(w, type);
    for (unsigned i = 0; i < operand_count; i++)
        spilled[i] = spill(w, LLVMGetOperand(inst, i));

    struct bt_bit_loop lanes = bt_begin_bit_loop(w->b, bt_mask_bits(w, w->mask));
    for (unsigned i = 0; i < operand_count; i++)
        operands[i] = operand_in_lane(w, LLVMGetOperand(inst, i), spilled[i], lanes.index);
    bt_split_parts(w->b, bt_copy_with(w, inst, type, operands), parts);
    for (unsigned i = 0; i < part_count; i++)
        LLVMBuildStore(w->b, resize(w->b, parts[i], element_type(results[i])),
                       element_address(w->b, results[i], lanes.index));
    bt_end_bit_loop(w->b, lanes);

    for (unsigned i = 0; i < part_count; i++) {
        LLVMValueRef all = bt_load(w->b, bt_wide_type(w, element_type(results[i])), results[i],
                                   w->target->vector_bytes);
        parts[i] = resize(w->b, all, bt_wide_type(w, bt_part_type(type, i)));
    }
}
