/* Which private variables can have their lanes' copies interleaved. */
#pragma once

#include "compiler/analysis/private_array.h"

/* An alloca, or a pointer parameter of a subroutine. Those that calls connect share a layout. */
struct bt_private_variable {
    LLVMValueRef start;
    struct bt_private_array array;
    unsigned unit; /* the bytes of one lane that lie together; 0 if it is not interleaved */
};

/* Returns the variables of these functions. Any other subroutine is taken to suit any layout. */
struct bt_list bt_choose_private_layouts(LLVMBuilderRef b, struct bt_list functions,
                                         bool may_interleave);
