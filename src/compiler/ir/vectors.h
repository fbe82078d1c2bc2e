/* Building and rearranging LLVM vectors. */
#pragma once

#include "compiler/ir/ir.h"

/* 1 for a scalar. */
static inline unsigned bt_length_of(LLVMValueRef value)
{
    return bt_element_count(LLVMTypeOf(value));
}

LLVMValueRef bt_splat(LLVMBuilderRef b, LLVMValueRef scalar, unsigned count);

/* `count` copies of a vector, end to end. */
LLVMValueRef bt_repeat(LLVMBuilderRef b, LLVMValueRef vector, unsigned count);

/* <0, step, 2 * step, ...> */
LLVMValueRef bt_steps(LLVMTypeRef element, unsigned count, int64_t step);

/* Picks from `first` and then `second` (NULL for none). A negative index gives poison. */
LLVMValueRef bt_shuffle(LLVMBuilderRef b, LLVMValueRef first, LLVMValueRef second,
                        const int *indices, unsigned count);

/* Elements start, start + step, and so on. Those outside the vector are poison. */
LLVMValueRef bt_pick(LLVMBuilderRef b, LLVMValueRef vector, int start, int step, unsigned count);

static inline LLVMValueRef bt_slice(LLVMBuilderRef b, LLVMValueRef vector, unsigned start,
                                    unsigned count)
{
    return bt_pick(b, vector, (int)start, 1, count);
}

/* Of vectors of one type. */
LLVMValueRef bt_concatenate(LLVMBuilderRef b, const LLVMValueRef *vectors, unsigned count);

/* Between `count` vectors of one type, read as one run of records of `count` fields, and one
 * vector for each field. In place. Shuffles are cheap within blocks of `block` elements. */
void bt_deinterleave(LLVMBuilderRef b, LLVMValueRef *vectors, unsigned count, unsigned block);
void bt_interleave(LLVMBuilderRef b, LLVMValueRef *vectors, unsigned count, unsigned block);

/* Whether a result or an operand is a vector. */
bool bt_involves_vectors(LLVMValueRef inst);
