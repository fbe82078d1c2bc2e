#include "compiler/ir/ir.h"

#include <stdlib.h>
#include <string.h>

struct bt_span bt_source_name(LLVMValueRef value)
{
    static const char kernel_body[] = "__clang_ocl_kern_imp_";
    struct bt_span name;
    name.data = LLVMGetValueName2(value, &name.size);
    if (strncmp(name.data, kernel_body, strlen(kernel_body)) == 0)
        return (struct bt_span){name.data + strlen(kernel_body), name.size - strlen(kernel_body)};
    if (strncmp(name.data, "_Z", 2) != 0)
        return name;

    char *start;
    size_t size = strtoul(name.data + 2, &start, 10);
    return size && size <= strlen(start) ? (struct bt_span){start, size} : name;
}

LLVMValueRef bt_function_of(LLVMValueRef inst)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst));
}

LLVMTypeRef bt_result_type(LLVMValueRef function)
{
    return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

unsigned bt_index_of_parameter(LLVMValueRef parameter)
{
    unsigned index = 0;
    while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
        index++;
    return index;
}

struct bt_list bt_calls_of(LLVMValueRef function)
{
    struct bt_list calls = {0};
    BT_FOR_USES (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)) && LLVMGetCalledValue(LLVMGetUser(use)) == function)
            bt_list_add(&calls, LLVMGetUser(use));
    return calls;
}

void bt_erase_calls(LLVMModuleRef module, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    struct bt_list calls = function ? bt_calls_of(function) : (struct bt_list){0};
    BT_FOR_EACH (LLVMValueRef, call, calls)
        LLVMInstructionEraseFromParent(call);
}

bool bt_is_fixed_alloca(LLVMValueRef inst)
{
    return LLVMIsAAllocaInst(inst) && LLVMIsAConstantInt(LLVMGetOperand(inst, 0));
}

bool bt_has_variable_alloca(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if (LLVMIsAAllocaInst(inst) && !bt_is_fixed_alloca(inst))
            return true;
    return false;
}

uint64_t bt_alloca_size(LLVMValueRef inst)
{
    if (!bt_is_fixed_alloca(inst))
        return 0;
    return LLVMABISizeOfType(bt_layout_of(inst), LLVMGetAllocatedType(inst)) *
           LLVMConstIntGetZExtValue(LLVMGetOperand(inst, 0));
}

uint64_t bt_frame_size(LLVMValueRef function)
{
    uint64_t size = 0;
    BT_FOR_CODE (inst, function)
        size += bt_alloca_size(inst);
    return size;
}

bool bt_is_subroutine(LLVMValueRef function)
{
    return LLVMIsAFunction(function) && bt_has_option(function, BT_SUBROUTINE_ATTRIBUTE);
}

bool bt_calls_subroutine(LLVMValueRef inst)
{
    return LLVMIsACallInst(inst) && bt_is_subroutine(LLVMGetCalledValue(inst));
}
