/* A private variable of which every use is in sight, so that its layout is ours to choose. */
#pragma once

#include "compiler/ir/ir.h"

struct bt_private_array {
    struct bt_list accesses;  /* loads and stores */
    struct bt_list arguments; /* uses by calls of subroutines */
    unsigned widest;          /* the bytes of the widest scalar that they move */
    struct bt_map offsets;    /* of pointers into it, as far as they have been asked for */
};

/* Of an alloca, or of a subroutine's parameter. False if the address escapes, or an access is not
 * aligned to its own scalars. */
bool bt_find_accesses(LLVMValueRef start, struct bt_private_array *array);

/* A pointer's distance from the array's start, as a 32-bit integer. Moves the builder. */
LLVMValueRef bt_offset_into(LLVMBuilderRef b, struct bt_private_array *array, LLVMValueRef pointer);
