/* The state of writing a function's vector form, and what the vectoriser's files share. */
#pragma once

#include "compiler/cpu/vectorise/callees.h"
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

    /* The active lanes, NULL for all. Some lane is active, except in a block of which every
     * instruction passes bt_runs_without_lanes(). Inactive lanes of a value may be poison. */
    LLVMValueRef mask;
};

/* ---- values.c ---- */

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

/* ---- Each of these emits one instruction, and fills `parts` with its result. ---- */

void bt_widen_instruction(struct bt_widener *w, LLVMValueRef inst);
LLVMValueRef *bt_make_parts(struct bt_widener *w, LLVMValueRef inst);
bool bt_runs_without_lanes(const struct bt_widener *w, LLVMValueRef inst);

/* Sets the base and the guard instead. */
void bt_widen_stride(struct bt_widener *w, LLVMValueRef inst);

/* Serves for any instruction: a loop over the active lanes, in order. */
void bt_widen_per_lane(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts);

void bt_widen_access(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts);
void bt_widen_atomic(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts);
bool bt_combines_atomic(const struct bt_shapes *shapes, LLVMValueRef inst);
void bt_widen_call(struct bt_widener *w, LLVMValueRef call, LLVMValueRef *parts);

/* Of an intrinsic. Passes a vector for each vector parameter of `wide`. */
LLVMValueRef bt_call_wide(struct bt_widener *w, LLVMValueRef call, LLVMValueRef wide);

/* Of a ballot or a shuffle. The result is a scalar where the call is uniform. */
LLVMValueRef bt_widen_cross_lane(struct bt_widener *w, LLVMValueRef call);

/* ---- division.c ---- */

enum bt_division_method { BT_DIVIDE_BY_LLVM, BT_DIVIDE_AS_REALS, BT_DIVIDE_PER_LANE };

enum bt_division_method bt_division_method(const struct bt_subtarget *target, LLVMValueRef inst);
LLVMValueRef bt_divide_as_reals(struct bt_widener *w, LLVMValueRef inst);

/* ---- poison.c ---- */

struct bt_map bt_find_possible_poison(const struct bt_shapes *shapes);

/* ---- control.c ---- */

/* Emits the scalar function's blocks from the builder's position on, under `w->mask`, and leaves
 * the builder where all lanes have returned. Returns the parts of their result. */
LLVMValueRef *bt_widen_body(struct bt_widener *w, LLVMValueRef function);

/* ---- callees.c ---- */

void bt_call_vector_form(struct bt_widener *w, LLVMValueRef call, LLVMValueRef *parts);

/* Binds the parameters of `function`, a copy of the form's scalar one, and sets the mask. */
void bt_receive_arguments(struct bt_widener *w, const struct bt_callee *form,
                          LLVMValueRef function);
