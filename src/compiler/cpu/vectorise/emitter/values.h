/* The state of writing a function's vector form, and the vector forms of its values. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"
#include "compiler/ir/vectors.h"

/* What stands for one value of the scalar function. A proven stride needs only the base, a varying
 * value only the parts, and anything in between has all three. */
struct bt_wide {
    LLVMValueRef base;         /* the first lane's value, were that lane active */
    LLVMValueRef guard;        /* whether the stride holds; NULL for true */
    LLVMValueRef *parts;       /* one for each scalar: four for a float4, unless AoS */
    LLVMBasicBlockRef made_in; /* the only block that may use parts which were made on demand */
};

struct bt_widener {
    const struct bt_subtarget *target;
    const struct bt_shapes *shapes;
    struct bt_callees *callees;
    LLVMBuilderRef b;
    unsigned lanes;
    struct bt_map wide_of_value;
    struct bt_map possible_poison;
    unsigned unrolled_accesses; /* how many have been written out lane by lane */
    unsigned block_loads;       /* and how many as in memory/blocks.h */

    /* The active lanes, NULL for all. Some lane is active, except in a block of which every
     * instruction passes bt_runs_without_lanes(). Inactive lanes of a value may be poison. */
    LLVMValueRef mask;

    /* bt_make_parts(). This is the one way in which the emitters recurse: a value under a guard
     * gets its parts only when one of them asks for those. */
    LLVMValueRef *(*make_parts)(struct bt_widener *w, LLVMValueRef inst);
};

/* Makes an empty one on first use. */
struct bt_wide *bt_wide_of(struct bt_widener *w, LLVMValueRef value);
LLVMValueRef bt_base_of(struct bt_widener *w, LLVMValueRef value);
LLVMValueRef *bt_parts_of(struct bt_widener *w, LLVMValueRef value);
LLVMValueRef bt_vector_of(struct bt_widener *w, LLVMValueRef scalar);

/* Of a value with a stride, whether or not that holds. */
LLVMValueRef bt_value_in_lane(struct bt_widener *w, LLVMValueRef value, LLVMValueRef lane);

/* A copy of `inst` with other operands, and of the given type. */
LLVMValueRef bt_copy_with(struct bt_widener *w, LLVMValueRef inst, LLVMTypeRef type,
                          const LLVMValueRef *operands);

/* Between one scalar in each lane and the `count` smaller ones that its bits make. `type` is the
 * scalar type of the result. */
LLVMValueRef bt_pack(struct bt_widener *w, const LLVMValueRef *pieces, unsigned count,
                     LLVMTypeRef type);
void bt_unpack(struct bt_widener *w, LLVMValueRef packed, LLVMTypeRef type, LLVMValueRef *pieces,
               unsigned count);

LLVMTypeRef bt_wide_type(const struct bt_widener *w, LLVMTypeRef scalar);

/* How many parts a value of this type has in the layout in use, and the type of one. */
unsigned bt_wide_part_count(const struct bt_widener *w, LLVMTypeRef type);
LLVMTypeRef bt_wide_part_type(const struct bt_widener *w, LLVMTypeRef type, unsigned part);

/* Repeats each element of `vector` until it is as long as `like`. */
LLVMValueRef bt_spread(const struct bt_widener *w, LLVMValueRef vector, LLVMTypeRef like);

unsigned bt_scalar_bits(const struct bt_widener *w, LLVMTypeRef type);
LLVMValueRef bt_mask_or_all(const struct bt_widener *w, LLVMValueRef mask);
LLVMValueRef bt_mask_bits(const struct bt_widener *w, LLVMValueRef mask); /* an integer */
LLVMValueRef bt_any(const struct bt_widener *w, LLVMValueRef mask);
LLVMValueRef bt_all(const struct bt_widener *w, LLVMValueRef mask);
LLVMValueRef bt_last_lane(const struct bt_widener *w); /* that is active */
