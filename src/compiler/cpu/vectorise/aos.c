#include "compiler/cpu/vectorise/aos.h"

#include "compiler/cpu/vectorise/calls.h"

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
