#include "compiler/ir/ir.h"

static bool is_aggregate(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMStructTypeKind) || bt_is_kind(type, LLVMArrayTypeKind);
}

static unsigned member_count(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMStructTypeKind) ? LLVMCountStructElementTypes(type)
                                                : (unsigned)LLVMGetArrayLength2(type);
}

LLVMTypeRef bt_member_type(LLVMTypeRef aggregate, unsigned index)
{
    return bt_is_kind(aggregate, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(aggregate, index)
                                                     : LLVMGetElementType(aggregate);
}

unsigned bt_part_count(LLVMTypeRef type)
{
    if (!is_aggregate(type))
        return bt_is_kind(type, LLVMVoidTypeKind) ? 0 : bt_element_count(type);
    unsigned count = 0;
    for (unsigned i = 0; i < member_count(type); i++)
        count += bt_part_count(bt_member_type(type, i));
    return count;
}

LLVMTypeRef bt_part_type(LLVMTypeRef type, unsigned part)
{
    if (!is_aggregate(type))
        return bt_scalar_type(type);
    unsigned i = 0;
    while (part >= bt_part_count(bt_member_type(type, i)))
        part -= bt_part_count(bt_member_type(type, i++));
    return bt_part_type(bt_member_type(type, i), part);
}

LLVMValueRef bt_join_parts(LLVMBuilderRef b, LLVMTypeRef type, const LLVMValueRef *scalars)
{
    LLVMValueRef value = LLVMGetPoison(type);
    if (is_aggregate(type)) {
        for (unsigned i = 0; i < member_count(type);
             scalars += bt_part_count(bt_member_type(type, i++)))
            value = LLVMBuildInsertValue(b, value,
                                         bt_join_parts(b, bt_member_type(type, i), scalars), i, "");
        return value;
    }
    if (!bt_is_kind(type, LLVMVectorTypeKind))
        return scalars[0];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        value = LLVMBuildInsertElement(b, value, scalars[i], bt_i64(b, i), "");
    return value;
}

void bt_split_parts(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef *scalars)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_aggregate(type)) {
        for (unsigned i = 0; i < member_count(type);
             scalars += bt_part_count(bt_member_type(type, i++)))
            bt_split_parts(b, LLVMBuildExtractValue(b, value, i, ""), scalars);
    } else if (bt_is_kind(type, LLVMVectorTypeKind)) {
        for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
            scalars[i] = LLVMBuildExtractElement(b, value, bt_i64(b, i), "");
    } else if (!bt_is_kind(type, LLVMVoidTypeKind)) {
        scalars[0] = value;
    }
}
