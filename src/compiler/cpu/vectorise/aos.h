/* The second layout of a kernel's own vectors, for code that is vectorised by hand already.
 *
 *   SoA:  a float4 is four vectors:  xxxx, yyyy, zzzz, wwww
 *   AoS:  a float4 is one:           xyzw xyzw xyzw xyzw
 *
 * AoS vectors move to and from memory without shuffles, and fill a register with few work-items,
 * so they need few registers. But only element-wise work is cheap on them.
 */
#pragma once

#include "compiler/cpu/vectorise/memory/memory.h"

/* Whether the function works on vectors, and all that it does with them has an AoS form. */
bool bt_has_aos_form(const struct bt_subtarget *target, const struct bt_shapes *shapes);

/* Whether a result or an operand is a vector. */
bool bt_involves_vectors(LLVMValueRef inst);

/* Of such an instruction that is no access. */
LLVMValueRef bt_widen_aos(struct bt_widener *w, LLVMValueRef inst);

/* Loads or stores `move->elements[0]`: by its pattern, or lane by lane. */
void bt_move_aos(struct bt_widener *w, const struct bt_move *move, LLVMValueRef mask);
void bt_move_aos_rows(struct bt_widener *w, const struct bt_move *move);
