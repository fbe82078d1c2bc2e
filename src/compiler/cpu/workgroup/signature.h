/* The parameters of bt_kernel_fn, which the entry point and the function with the loops share. */
#pragma once

#include "compiler/lower/kernel.h"

enum bt_entry_parameter {
    BT_ENTRY_ARGS,
    BT_ENTRY_LAUNCH,
    BT_ENTRY_FIRST,
    BT_ENTRY_COUNT,
    BT_ENTRY_SCRATCH,
    BT_ENTRY_STOP,
    BT_ENTRY_FINISHED, /* the loops' own: where they count the groups that are done */
};

LLVMTypeRef bt_entry_type(const struct bt_kernel *k, LLVMTypeRef result, bool takes_finished);

/* Builds, within such a function, the address of the group's local variables. */
LLVMValueRef bt_start_of_locals(const struct bt_kernel *k, LLVMValueRef entry);
