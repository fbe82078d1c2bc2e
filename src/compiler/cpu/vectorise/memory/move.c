#include "compiler/cpu/vectorise/memory/move.h"

LLVMValueRef bt_move_masked(struct bt_widener *w, const struct bt_move *move, LLVMTypeRef type,
                            LLVMValueRef stored, LLVMValueRef address, LLVMValueRef mask)
{
    bool is_scattered = bt_is_kind(LLVMTypeOf(address), LLVMVectorTypeKind);
    LLVMValueRef call;
    if (stored)
        call = bt_intrinsic(w->b, is_scattered ? "llvm.masked.scatter" : "llvm.masked.store",
                            BT_TYPES(type, LLVMTypeOf(address)), BT_VALUES(stored, address, mask));
    else
        call = bt_intrinsic(w->b, is_scattered ? "llvm.masked.gather" : "llvm.masked.load",
                            BT_TYPES(type, LLVMTypeOf(address)),
                            BT_VALUES(address, mask, LLVMGetPoison(type)));
    bt_add_attribute(call, stored ? 2 : 1, "align", 1);
    return bt_inherit_aliasing(call, move->inst);
}

void bt_move_at(struct bt_widener *w, const struct bt_move *move, LLVMTypeRef type,
                LLVMValueRef *vector, LLVMValueRef address, LLVMValueRef mask)
{
    if (LLVMIsALoadInst(move->inst))
        *vector = mask ? bt_move_masked(w, move, type, NULL, address, mask)
                       : bt_inherit_aliasing(bt_load(w->b, type, address, 1), move->inst);
    else if (mask)
        bt_move_masked(w, move, type, *vector, address, mask);
    else
        bt_inherit_aliasing(bt_store(w->b, *vector, address, 1), move->inst);
}

LLVMValueRef bt_lies_in_one_page(LLVMBuilderRef b, LLVMValueRef address, unsigned size)
{
    LLVMValueRef start = LLVMBuildPtrToInt(b, address, bt_int_type(b, 64), "");
    return LLVMBuildICmp(b, LLVMIntSLE, LLVMBuildAnd(b, start, bt_i64(b, BT_PAGE - 1), ""),
                         bt_i64(b, BT_PAGE - (int64_t)size), "");
}

LLVMValueRef bt_fill_inactive(struct bt_widener *w, LLVMValueRef vector)
{
    if (!w->mask)
        return vector;
    LLVMValueRef last = LLVMBuildExtractElement(w->b, vector, bt_last_lane(w), "");
    return LLVMBuildSelect(w->b, w->mask, vector, bt_splat(w->b, last, w->lanes), "");
}
