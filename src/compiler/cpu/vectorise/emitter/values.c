#include "compiler/cpu/vectorise/emitter/values.h"

struct bt_wide *bt_wide_of(struct bt_widener *w, LLVMValueRef value)
{
    struct bt_wide *wide = bt_map_get(&w->wide_of_value, value);
    if (!wide) {
        wide = BT_NEW(struct bt_wide, 1);
        if (!LLVMIsAInstruction(value) && !LLVMIsAArgument(value))
            wide->base = value;
        bt_map_set(&w->wide_of_value, value, wide);
    }
    return wide;
}

LLVMValueRef bt_base_of(struct bt_widener *w, LLVMValueRef value)
{
    return bt_wide_of(w, value)->base;
}

LLVMValueRef bt_value_in_lane(struct bt_widener *w, LLVMValueRef value, LLVMValueRef lane)
{
    int64_t stride = bt_shape_of(w->shapes, value).stride;
    if (stride == 0)
        return bt_base_of(w, value);
    return bt_advance(w->b, bt_base_of(w, value),
                      LLVMBuildMul(w->b, lane, bt_i64(w->b, stride), ""));
}

static bool is_aos(const struct bt_widener *w, LLVMTypeRef type)
{
    return w->shapes->options.is_aos && bt_is_kind(type, LLVMVectorTypeKind);
}

/* Made anew at each use, where it is sure to dominate; the optimiser merges the copies. */
LLVMValueRef *bt_parts_of(struct bt_widener *w, LLVMValueRef value)
{
    struct bt_wide *wide = bt_wide_of(w, value);
    if (wide->parts && (!wide->made_in || wide->made_in == LLVMGetInsertBlock(w->b)))
        return wide->parts;
    if (bt_shape_of(w->shapes, value).certainty != BT_PROVEN) {
        wide->parts = w->make_parts(w, value);
        wide->made_in = LLVMGetInsertBlock(w->b);
        return wide->parts;
    }

    unsigned count = bt_part_count(LLVMTypeOf(value));
    LLVMValueRef *parts = BT_NEW(LLVMValueRef, count);
    int64_t stride = bt_shape_of(w->shapes, value).stride;
    if (stride != 0) {
        bool is_pointer = bt_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
        parts[0] = bt_advance(w->b, is_pointer ? wide->base : bt_splat(w->b, wide->base, w->lanes),
                              bt_steps(bt_int_type(w->b, 64), w->lanes, stride));
        return parts;
    }
    if (is_aos(w, LLVMTypeOf(value))) {
        parts[0] = bt_repeat(w->b, wide->base, w->lanes);
        return parts;
    }
    bt_split_parts(w->b, wide->base, parts);
    for (unsigned i = 0; i < count; i++)
        parts[i] = bt_splat(w->b, parts[i], w->lanes);
    return parts;
}

LLVMValueRef bt_vector_of(struct bt_widener *w, LLVMValueRef scalar)
{
    return bt_parts_of(w, scalar)[0];
}

LLVMValueRef bt_copy_with(struct bt_widener *w, LLVMValueRef inst, LLVMTypeRef type,
                          const LLVMValueRef *operands)
{
    LLVMValueRef copy = LLVMInstructionClone(inst);
    bt_change_type(copy, type);
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        LLVMSetOperand(copy, i, operands[i]);
    LLVMInsertIntoBuilder(w->b, copy);
    return copy;
}

static LLVMValueRef as_integers(struct bt_widener *w, LLVMValueRef vector, unsigned bits)
{
    return LLVMBuildBitCast(w->b, vector, bt_wide_type(w, bt_int_type(w->b, bits)), "");
}

unsigned bt_scalar_bits(const struct bt_widener *w, LLVMTypeRef type)
{
    LLVMModuleRef module = LLVMGetGlobalParent(bt_current_function(w->b));
    return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), bt_scalar_type(type));
}

LLVMValueRef bt_pack(struct bt_widener *w, const LLVMValueRef *pieces, unsigned count,
                     LLVMTypeRef type)
{
    unsigned bits = bt_scalar_bits(w, LLVMTypeOf(pieces[0]));
    LLVMTypeRef whole = bt_wide_type(w, bt_int_type(w->b, count * bits));
    LLVMValueRef packed = LLVMConstNull(whole);
    for (unsigned i = 0; i < count; i++) {
        /* A poison piece, such as the padding of a 3-vector, must not spoil the others. */
        LLVMValueRef piece = as_integers(w, LLVMBuildFreeze(w->b, pieces[i], ""), bits);
        piece = LLVMBuildShl(w->b, LLVMBuildZExt(w->b, piece, whole, ""),
                             bt_int_like(packed, i * bits), "");
        packed = LLVMBuildOr(w->b, packed, piece, "");
    }
    return LLVMBuildBitCast(w->b, packed, bt_wide_type(w, type), "");
}

void bt_unpack(struct bt_widener *w, LLVMValueRef packed, LLVMTypeRef type, LLVMValueRef *pieces,
               unsigned count)
{
    unsigned bits = bt_scalar_bits(w, type);
    packed = as_integers(w, packed, count * bits);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef piece = LLVMBuildLShr(w->b, packed, bt_int_like(packed, i * bits), "");
        piece = LLVMBuildTrunc(w->b, piece, bt_wide_type(w, bt_int_type(w->b, bits)), "");
        pieces[i] = LLVMBuildBitCast(w->b, piece, bt_wide_type(w, type), "");
    }
}

LLVMTypeRef bt_wide_type(const struct bt_widener *w, LLVMTypeRef scalar)
{
    return LLVMVectorType(scalar, w->lanes);
}

unsigned bt_wide_part_count(const struct bt_widener *w, LLVMTypeRef type)
{
    return is_aos(w, type) ? 1 : bt_part_count(type);
}

LLVMTypeRef bt_wide_part_type(const struct bt_widener *w, LLVMTypeRef type, unsigned part)
{
    return is_aos(w, type) ? LLVMVectorType(bt_scalar_type(type), bt_element_count(type) * w->lanes)
                           : bt_wide_type(w, bt_part_type(type, part));
}

LLVMValueRef bt_spread(const struct bt_widener *w, LLVMValueRef vector, LLVMTypeRef like)
{
    unsigned length = bt_element_count(like), each = length / bt_length_of(vector);
    if (each == 1)
        return vector;
    int *indices = BT_NEW(int, length);
    for (unsigned i = 0; i < length; i++)
        indices[i] = (int)(i / each);
    return bt_shuffle(w->b, vector, NULL, indices, length);
}

LLVMValueRef bt_mask_or_all(const struct bt_widener *w, LLVMValueRef mask)
{
    return mask ? mask : LLVMConstAllOnes(bt_wide_type(w, bt_int_type(w->b, 1)));
}

LLVMValueRef bt_mask_bits(const struct bt_widener *w, LLVMValueRef mask)
{
    return LLVMBuildBitCast(w->b, bt_mask_or_all(w, mask), bt_int_type(w->b, w->lanes), "");
}

LLVMValueRef bt_any(const struct bt_widener *w, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(w->b, bt_mask_bits(w, mask), "any");
}

LLVMValueRef bt_all(const struct bt_widener *w, LLVMValueRef mask)
{
    LLVMValueRef bits = bt_mask_bits(w, mask);
    return LLVMBuildICmp(w->b, LLVMIntEQ, bits, bt_int_like(bits, -1), "all");
}

LLVMValueRef bt_last_lane(const struct bt_widener *w)
{
    if (!w->mask)
        return bt_i32(w->b, w->lanes - 1);
    LLVMValueRef bits = LLVMBuildZExt(w->b, bt_mask_bits(w, w->mask), bt_int_type(w->b, 64), "");
    LLVMValueRef idle = bt_intrinsic(w->b, "llvm.ctlz", BT_TYPES(LLVMTypeOf(bits)),
                                     BT_VALUES(bits, LLVMConstAllOnes(bt_int_type(w->b, 1))));
    return LLVMBuildSub(w->b, bt_i64(w->b, 63), idle, "");
}
