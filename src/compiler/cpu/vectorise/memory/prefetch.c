#include "compiler/cpu/vectorise/memory/prefetch.h"

#include <stdlib.h>

enum { MAX_LINES = 16 };

/* A stride that does not hold, or an inactive lane, only wastes a line. */
void bt_widen_prefetch(struct bt_widener *w, LLVMValueRef inst)
{
    struct bt_shape shape = bt_shape_of(w->shapes, LLVMGetOperand(inst, 0));
    if (shape.certainty == BT_VARYING)
        return;
    int64_t span = llabs(shape.stride), step = BT_MAX(span, BT_CACHE_LINE);
    int64_t lines = BT_MAX((span * w->lanes + step - 1) / step, 1);
    LLVMValueRef first = bt_base_of(w, LLVMGetOperand(inst, 0));
    for (int64_t i = 0; i < lines && lines <= MAX_LINES; i++) {
        LLVMValueRef copy = LLVMInstructionClone(inst);
        LLVMSetOperand(
            copy, 0, bt_offset(w->b, first, bt_i64(w->b, shape.stride < 0 ? -i * step : i * step)));
        LLVMInsertIntoBuilder(w->b, copy);
    }
}
