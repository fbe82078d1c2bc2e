#include "compiler/ir/vectors.h"

#include <string.h>

static unsigned length_of(LLVMValueRef vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

LLVMValueRef bt_splat(LLVMBuilderRef b, LLVMValueRef scalar, unsigned count)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    return bt_pick(b, LLVMBuildInsertElement(b, empty, scalar, bt_i64(b, 0), ""), 0, 0, count);
}

LLVMValueRef bt_repeat(LLVMBuilderRef b, LLVMValueRef vector, unsigned count)
{
    unsigned length = length_of(vector);
    int *indices = BT_NEW(int, count *length);
    for (unsigned i = 0; i < count * length; i++)
        indices[i] = (int)(i % length);
    return bt_shuffle(b, vector, NULL, indices, count * length);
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
    if (start == 0 && step == 1 && count == length_of(vector))
        return vector;
    int *indices = BT_NEW(int, count);
    for (int i = 0; i < (int)count; i++)
        indices[i] = start + i * step < (int)length_of(vector) ? start + i * step : -1;
    return bt_shuffle(b, vector, NULL, indices, count);
}

/* Elements start, start + step, and so on, of two vectors taken as one. */
static LLVMValueRef pick_from_pair(LLVMBuilderRef b, LLVMValueRef first, LLVMValueRef second,
                                   int start, int step, unsigned count)
{
    int *indices = BT_NEW(int, count);
    for (int i = 0; i < (int)count; i++)
        indices[i] = start + i * step;
    return bt_shuffle(b, first, second, indices, count);
}

LLVMValueRef bt_concatenate(LLVMBuilderRef b, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned half = (count + 1) / 2;
    LLVMValueRef low = bt_concatenate(b, vectors, half);
    LLVMValueRef high = bt_concatenate(b, vectors + half, count - half);
    return pick_from_pair(b, low, bt_slice(b, high, 0, length_of(low)), 0, 1,
                          length_of(low) + length_of(high));
}

static bool is_power_of_two(unsigned count)
{
    return (count & (count - 1)) == 0;
}

/* A power of two of fields takes log2(count) rounds of two-input shuffles, which is fewer than the
 * back end finds for one big shuffle. */
void bt_deinterleave(LLVMBuilderRef b, LLVMValueRef *vectors, unsigned count)
{
    unsigned length = length_of(vectors[0]);
    if (!is_power_of_two(count)) {
        LLVMValueRef records = bt_concatenate(b, vectors, count);
        for (unsigned field = 0; field < count; field++)
            vectors[field] = bt_pick(b, records, (int)field, (int)count, length);
        return;
    }
    LLVMValueRef *old = BT_NEW(LLVMValueRef, count);
    for (unsigned round = 1; round < count; round *= 2) {
        memcpy(old, vectors, count * sizeof *old);
        for (unsigned i = 0; i < count / 2; i++) {
            vectors[i] = pick_from_pair(b, old[2 * i], old[2 * i + 1], 0, 2, length);
            vectors[count / 2 + i] = pick_from_pair(b, old[2 * i], old[2 * i + 1], 1, 2, length);
        }
    }
}

/* The indices that make records of `count` fields out of `count` concatenated vectors. */
static int *zip_indices(unsigned count, unsigned length)
{
    int *indices = BT_NEW(int, count *length);
    for (unsigned i = 0; i < count * length; i++)
        indices[i] = (int)(i % count * length + i / count);
    return indices;
}

void bt_interleave(LLVMBuilderRef b, LLVMValueRef *vectors, unsigned count)
{
    unsigned length = length_of(vectors[0]);
    if (!is_power_of_two(count)) {
        LLVMValueRef fields = bt_concatenate(b, vectors, count);
        const int *indices = zip_indices(count, length);
        for (unsigned i = 0; i < count; i++)
            vectors[i] = bt_shuffle(b, fields, NULL, indices + i * length, length);
        return;
    }
    const int *indices = zip_indices(2, length);
    LLVMValueRef *old = BT_NEW(LLVMValueRef, count);
    for (unsigned round = 1; round < count; round *= 2) {
        memcpy(old, vectors, count * sizeof *old);
        for (unsigned i = 0; i < count; i++)
            vectors[i] =
                bt_shuffle(b, old[i / 2], old[count / 2 + i / 2], indices + i % 2 * length, length);
    }
}
