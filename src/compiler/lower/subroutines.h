/* A subroutine is one of the program's own functions that is really called. It starts with the
 * item function's first BT_PARAM_ARGS parameters, and holds no barrier. */
#pragma once

#include "compiler/lower/kernel.h"

static inline bool bt_is_recursive(LLVMValueRef function)
{
    return bt_has_option(function, "bt-recursive");
}

/* Calls of `source` become calls of a subroutine, into which it is then to be inlined. */
void bt_make_subroutine(struct bt_kernel *k, LLVMValueRef source, bool is_recursive,
                        bool synchronises);

/* The item function, and then the subroutines. */
struct bt_list bt_item_functions(const struct bt_kernel *k);

/* The parameter of the item function that a value is in every call, or else the value itself. */
LLVMValueRef bt_trace_to_item(LLVMValueRef value);

void bt_pass_item_parameters(struct bt_kernel *k);

/* Lets `code`, the final form of a subroutine, stand for it in a debugger. */
void bt_attach_debug_scope(struct bt_kernel *k, LLVMValueRef code, LLVMValueRef subroutine);
