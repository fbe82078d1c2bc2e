/* Addresses as sums, to tell how far apart two of them are. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"

enum { BT_MAX_TERMS = 8 };

/* How a narrow integer takes part in a 64-bit sum. */
enum bt_extension { BT_WRAPPING, BT_SIGNED, BT_UNSIGNED };

struct bt_address {
    LLVMValueRef root;
    int64_t constant;
    struct bt_term {
        LLVMValueRef value;
        enum bt_extension extension;
        int64_t factor;
    } terms[BT_MAX_TERMS];
    unsigned term_count; /* above BT_MAX_TERMS if some were lost */
};

struct bt_address bt_decompose_address(const struct bt_shapes *shapes, LLVMValueRef pointer);
bool bt_differ_by_constant(const struct bt_address *a, const struct bt_address *c);

/* Whether bt_annotate_aliasing() put two accesses in different classes. */
bool bt_cannot_alias(LLVMValueRef a, LLVMValueRef c);
