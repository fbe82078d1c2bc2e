/* Which instructions keep a stride, and on what condition.
 *
 * Index arithmetic is rarely provably linear: it is done in 32 bits, clamped, masked or divided.
 * It is nearly always linear within one vector, though, and a few scalar instructions on the first
 * lane's value can tell. So a rule may come with a check, and accesses go fast when all hold.
 */
#pragma once

#include "compiler/cpu/analysis/shapes.h"

/* Of the operand that moves from lane to lane, against the other, steady one. */
enum bt_stride_check {
    BT_CHECK_NOTHING,
    BT_CHECK_NO_WRAP,
    BT_CHECK_SAME_RESULT,    /* of a monotonic operation, in the first lane and the last */
    BT_CHECK_SAME_QUOTIENT,  /* for a remainder */
    BT_CHECK_AT_LEAST,       /* the steady operand, or zero for abs */
    BT_CHECK_NO_BORROW,      /* when the steady operand is subtracted */
    BT_CHECK_AT_MOST,        /* the steady operand */
    BT_CHECK_NEVER_EQUAL,    /* to the steady operand */
    BT_CHECK_UNDER_ONES,     /* the bits that move are all set in the steady operand */
    BT_CHECK_UNDER_ZEROS,    /* or all clear */
    BT_CHECK_FACTOR_OF_ONE,  /* the steady operand is 1 */
    BT_CHECK_MOVING_SELECTED /* the condition picks the operand that moves */
};

struct bt_stride_rule {
    struct bt_shape shape;
    enum bt_stride_check check;
    unsigned moving; /* an operand's index */
    bool is_signed;
};

/* For an instruction other than a phi, of which some operand is not uniform. */
struct bt_stride_rule bt_stride_rule(const struct bt_shapes *shapes, LLVMValueRef inst);

/* Operand `index` of a getelementptr, from before its extension to 64 bits where the object is too
 * small for that to matter. */
LLVMValueRef bt_gep_operand(const struct bt_shapes *shapes, LLVMValueRef gep, unsigned index);
