/* Finds the values that may be poison in the first lane although another lane needs them.
 *
 *   %j = sub nuw %id, 1        ; hoisted out of the branch, with the flag that held inside it
 *   if (%id > 0) load a[%j]
 *
 * That is harmless to one work-item. But all lanes of a strided value follow from the first, so its
 * base must be worked out without such flags. Elsewhere they stay, and help LLVM with loops.
 */
#pragma once

#include "compiler/cpu/analysis/shapes.h"

struct bt_map bt_find_possible_poison(const struct bt_shapes *shapes);
