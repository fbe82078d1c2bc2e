#include "compiler/ir/vectors.h"

LLVMValueRef bt_splat(LLVMBuilderRef b, LLVMValueRef scalar, unsigned count)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    return bt_pick(b, LLVMBuildInsertElement(b, empty, scalar, bt_i64(b, 0), ""), 0, 0, count);
}

LLVMValueRef bt_repeat(LLVMBuilderRef b, LLVMValueRef vector, unsigned count)
{
    unsigned length = bt_length_of(vector);
    unsigned total = count * length;
    int *indices = BT_NEW(int, total);
    for (unsigned i = 0; i < total; i++)
        indices[i] = (int)(i % length);
    return bt_shuffle(b, vector, NULL, indices, total);
}

LLVMValueRef bt_steps(LLVMTypeRef element, unsigned count, int64_t step)
{
    LLVMValueRef *values = BT_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        values[i] = bt_int_constant(element, (int64_t)((uint64_t)step * i));
    return LLVMConstVector(values, count);
}

LLVMValueRef bt_shuffle(LLVMBuilderRef b, LLVMValueRef first, LLVMValueRef second,
                        const int *indices, unsigned count)
{
    LLVMValueRef *mask = BT_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = indices[i] < 0 ? LLVMGetPoison(bt_int_type(b, 32)) : bt_i32(b, indices[i]);
    return LLVMBuildShuffleVector(b, first, second ? second : LLVMGetPoison(LLVMTypeOf(first)),
                                  LLVMConstVector(mask, count), "");
}

LLVMValueRef bt_pick(LLVMBuilderRef b, LLVMValueRef vector, int start, int step, unsigned count)
{
    if (start == 0 && step == 1 && count == bt_length_of(vector))
        return vector;
    int *indices = BT_NEW(int, count);
    for (int i = 0; i < (int)count; i++)
        indices[i] = start + i * step < (int)bt_length_of(vector) ? start + i * step : -1;
    return bt_shuffle(b, vector, NULL, indices, count);
}

LLVMValueRef bt_concatenate(LLVMBuilderRef b, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned half = (count + 1) / 2;
    LLVMValueRef low = bt_concatenate(b, vectors, half);
    LLVMValueRef high = bt_concatenate(b, vectors + half, count - half);
    unsigned length = bt_length_of(low) + bt_length_of(high);
    int *indices = BT_NEW(int, length);
    for (unsigned i = 0; i < length; i++)
        indices[i] = (int)i;
    return bt_shuffle(b, low, bt_slice(b, high, 0, bt_length_of(low)), indices, length);
}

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
