#include "compiler/ir/ir.h"

#include <string.h>

unsigned bt_attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool bt_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, bt_attribute_kind(name));
}

void bt_add_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name,
                      uint64_t value)
{
    LLVMAttributeRef attribute = LLVMCreateEnumAttribute(LLVMGetValueContext(function_or_call),
                                                         bt_attribute_kind(name), value);
    if (LLVMIsAFunction(function_or_call))
        LLVMAddAttributeAtIndex(function_or_call, index, attribute);
    else
        LLVMAddCallSiteAttribute(function_or_call, index, attribute);
}

void bt_remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name)
{
    if (LLVMIsAFunction(function_or_call))
        LLVMRemoveEnumAttributeAtIndex(function_or_call, index, bt_attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(function_or_call, index, bt_attribute_kind(name));
}

bool bt_has_option(LLVMValueRef function, const char *string_attribute)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, string_attribute,
                                         strlen(string_attribute));
}

void bt_copy_function_attributes(LLVMValueRef from, LLVMValueRef to)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, LLVMAttributeFunctionIndex);
    LLVMAttributeRef *attributes = BT_NEW(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[i]);
}

static unsigned metadata_kind(LLVMValueRef inst, const char *kind)
{
    return LLVMGetMDKindIDInContext(LLVMGetValueContext(inst), kind, strlen(kind));
}

LLVMValueRef bt_metadata(LLVMValueRef inst, const char *kind)
{
    return LLVMGetMetadata(inst, metadata_kind(inst, kind));
}

LLVMValueRef bt_function_metadata(LLVMValueRef function, const char *kind)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    LLVMValueRef found = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == metadata_kind(function, kind))
            found = LLVMMetadataAsValue(LLVMGetValueContext(function),
                                        LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

void bt_set_metadata(LLVMValueRef inst, const char *kind, LLVMValueRef node)
{
    LLVMSetMetadata(inst, metadata_kind(inst, kind), node);
}

void bt_set_flag(LLVMValueRef inst, const char *kind)
{
    LLVMContextRef context = LLVMGetValueContext(inst);
    bt_set_metadata(inst, kind,
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

unsigned bt_alignment_of_operand(LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef alignment =
        LLVMGetCallSiteEnumAttribute(call, index + 1, bt_attribute_kind("align"));
    return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

LLVMValueRef bt_inherit_aliasing(LLVMValueRef operation, LLVMValueRef inst)
{
    bt_set_metadata(operation, "alias.scope", bt_metadata(inst, "alias.scope"));
    bt_set_metadata(operation, "noalias", bt_metadata(inst, "noalias"));
    return operation;
}
