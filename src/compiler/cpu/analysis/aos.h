/* The second layout of a kernel's own vectors, for code that is vectorised by hand already.
 *
 *   SoA:  a float4 is four vectors:  xxxx, yyyy, zzzz, wwww
 *   AoS:  a float4 is one:           xyzw xyzw xyzw xyzw
 *
 * AoS vectors move to and from memory without shuffles, and fill a register with few work-items,
 * so they need few registers. But only element-wise work is cheap on them.
 */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"

/* Whether the function works on vectors, and all that it does with them has an AoS form. */
bool bt_has_aos_form(const struct bt_subtarget *target, const struct bt_shapes *shapes);
