/* The arguments of a call of printf, as the library is told of them. */
#pragma once

#include "compiler/lower/kernel.h"

struct bt_print_call {
    unsigned count; /* after the format */
    struct bt_print_arg *args;
    uint64_t value_bytes; /* a multiple of 8 */
};

/* Not a program's own function of that name. */
static inline bool bt_is_printf(LLVMValueRef inst)
{
    return bt_calls(inst, "printf") && LLVMIsDeclaration(LLVMGetCalledValue(inst));
}

struct bt_print_call bt_describe_printf(LLVMValueRef call);

/* `values` is aligned to 8 bytes. */
void bt_store_print_values(LLVMBuilderRef b, LLVMValueRef call, const struct bt_print_call *print,
                           LLVMValueRef values);
