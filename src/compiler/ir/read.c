#include "compiler/ir/ir.h"

#include <string.h>

LLVMValueRef bt_next_phi(LLVMValueRef phi)
{
    return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

LLVMValueRef bt_first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

LLVMValueRef bt_first_instruction(LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
    return entry ? LLVMGetFirstInstruction(entry) : NULL;
}

LLVMValueRef bt_next_in_function(LLVMValueRef inst)
{
    LLVMValueRef next = LLVMGetNextInstruction(inst);
    if (next)
        return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(inst));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

const char *bt_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMOpcode bt_opcode(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

bool bt_calls(LLVMValueRef value, const char *prefix)
{
    return LLVMIsACallInst(value) &&
           strncmp(bt_name(LLVMGetCalledValue(value)), prefix, strlen(prefix)) == 0;
}

bool bt_is_division(LLVMValueRef inst)
{
    LLVMOpcode opcode = bt_opcode(inst);
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

unsigned bt_operand_count(LLVMValueRef inst)
{
    return LLVMIsACallInst(inst) ? LLVMGetNumArgOperands(inst) : (unsigned)LLVMGetNumOperands(inst);
}

LLVMValueRef bt_address_of(LLVMValueRef inst)
{
    switch (bt_opcode(inst)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return LLVMGetOperand(inst, 0);
    case LLVMStore: return LLVMGetOperand(inst, 1);
    default: return NULL;
    }
}

LLVMTypeRef bt_accessed_type(LLVMValueRef inst)
{
    if (LLVMIsALoadInst(inst))
        return LLVMTypeOf(inst);
    return LLVMTypeOf(LLVMGetOperand(inst, LLVMIsAStoreInst(inst) ? 0 : 1));
}

bool bt_is_plain_access(LLVMValueRef inst)
{
    return (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)) && !LLVMGetVolatile(inst) &&
           LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic;
}

bool bt_synchronises(LLVMValueRef inst)
{
    if (LLVMIsACallInst(inst)) {
        LLVMValueRef callee = LLVMGetCalledValue(inst);
        return LLVMIsAFunction(callee) ? bt_has_option(callee, BT_SYNCHRONISES_ATTRIBUTE)
                                       : bt_touches_memory(inst);
    }
    return bt_address_of(inst) && !bt_is_plain_access(inst) && LLVMGetFirstUse(inst) &&
           bt_space_of(bt_address_of(inst)) != BT_PRIVATE;
}

LLVMValueRef bt_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != block)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

enum bt_address_space bt_space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(bt_scalar_type(LLVMTypeOf(pointer)));
}

bool bt_is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

LLVMTypeRef bt_scalar_type(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type;
}

unsigned bt_element_count(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type) : 1;
}

bool bt_is_real(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMHalfTypeKind) || bt_is_kind(type, LLVMFloatTypeKind) ||
           bt_is_kind(type, LLVMDoubleTypeKind);
}

bool bt_is_half(LLVMValueRef value)
{
    return bt_is_kind(bt_scalar_type(LLVMTypeOf(value)), LLVMHalfTypeKind);
}

LLVMTypeRef bt_with_elements(LLVMTypeRef type, LLVMTypeRef element)
{
    return bt_is_kind(type, LLVMVectorTypeKind) ? LLVMVectorType(element, LLVMGetVectorSize(type))
                                                : element;
}

LLVMTargetDataRef bt_layout_of(LLVMValueRef inst)
{
    return LLVMGetModuleDataLayout(LLVMGetGlobalParent(bt_function_of(inst)));
}

void bt_find_roots(LLVMValueRef pointer, struct bt_list *roots)
{
    struct bt_list seen = {0};
    bt_list_add(&seen, pointer);
    BT_FOR_EACH (LLVMValueRef, value, seen) {
        switch (LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : bt_opcode(value)) {
        case LLVMGetElementPtr:
        case LLVMAddrSpaceCast:
        case LLVMFreeze: bt_list_add_once(&seen, LLVMGetOperand(value, 0)); break;
        case LLVMSelect:
            bt_list_add_once(&seen, LLVMGetOperand(value, 1));
            bt_list_add_once(&seen, LLVMGetOperand(value, 2));
            break;
        case LLVMPHI:
            for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
                bt_list_add_once(&seen, LLVMGetIncomingValue(value, i));
            break;
        default: bt_list_add_once(roots, value);
        }
    }
}

unsigned bt_instruction_count(LLVMValueRef function)
{
    unsigned count = 0;
    BT_FOR_CODE (inst, function)
        count++;
    return count;
}
