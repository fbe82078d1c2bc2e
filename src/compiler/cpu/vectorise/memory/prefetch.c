#include "compiler/cpu/vectorise/memory/prefetch.h"

#include "compiler/cpu/vectorise/memory/scatter.h"

#include <stdlib.h>

enum { MAX_LINES = 16 };

static void prefetch_at(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef address)
{
    LLVMValueRef copy = LLVMInstructionClone(inst);
    LLVMSetOperand(copy, 0, address);
    LLVMInsertIntoBuilder(w->b, copy);
}

/* A stride that does not hold, or an inactive lane, only wastes a line. */
void bt_widen_prefetch(struct bt_widener *w, LLVMValueRef inst)
{
    LLVMValueRef address = LLVMGetOperand(inst, 0);
    struct bt_shape shape = bt_shape_of(w->shapes, address);
    if (shape.certainty == BT_VARYING) {
        if (!bt_metadata(inst, BT_PREFETCHES_ROW) || w->lanes > MAX_LINES)
            return;
        const LLVMValueRef *addresses = bt_in_each_lane(w, address);
        for (unsigned i = 0; i < w->lanes; i++)
            prefetch_at(w, inst, addresses[i]);
        return;
    }
    int64_t span = llabs(shape.stride), step = BT_MAX(span, BT_CACHE_LINE);
    int64_t lines = BT_MAX((span * w->lanes + step - 1) / step, 1);
    for (int64_t i = 0; i < lines && lines <= MAX_LINES; i++)
        prefetch_at(w, inst,
                    bt_offset(w->b, bt_base_of(w, address),
                              bt_i64(w->b, shape.stride < 0 ? -i * step : i * step)));
}
