/* How atomics, divisions and calls are best done for a vector of work-items. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"

/* Whether one atomic update can serve all lanes. */
bool bt_combines_atomic(const struct bt_shapes *shapes, LLVMValueRef inst);

/* Whether it is an atomic addition to neighbouring local counters, which is that of a vector. */
bool bt_adds_to_local_row(const struct bt_shapes *shapes, LLVMValueRef inst);

struct bt_reduction {
    const char *intrinsic; /* which combines an atomicrmw's operands; or NULL */
    LLVMValueRef neutral;  /* the operand that changes nothing */
};
struct bt_reduction bt_atomic_reduction(LLVMValueRef inst);

enum bt_division_method { BT_DIVIDE_BY_LLVM, BT_DIVIDE_AS_REALS, BT_DIVIDE_PER_LANE };

enum bt_division_method bt_division_method(const struct bt_subtarget *target, LLVMValueRef inst);

/* Whether the callee has a body. Any other is called once for each lane. */
static inline bool bt_has_vector_form(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    return callee && !LLVMIsDeclaration(callee);
}
