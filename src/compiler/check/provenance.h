/* Follows each pointer back to its object, and builds its offset in that as plain arithmetic.
 *
 *   before:  %q = getelementptr float, (%c ? %a : %b), %i
 *   after:   %q.offset = (%c ? %a.offset : %b.offset) + 4 * %i;  %q.size = %c ? %a.size : %b.size
 *
 * So an access that leaves its object is wrong even if it lands in another, and no address is
 * taken that would keep a private array out of registers.
 */
#pragma once

#include "compiler/check/objects.h"

struct bt_provenance {
    struct bt_kernel *k;
    struct bt_notes notes;
    struct bt_map reach_of_pointer;
    struct bt_map escaped_of_function;
};

/* Also gives each subroutine, for each pointer that it takes, parameters for what that may reach.
 */
void bt_provenance_begin(struct bt_provenance *provenance, struct bt_kernel *k);

/* It moves the builder. Of an image, only the name and whether it is writable count. */
const struct bt_reach *bt_reach_of(struct bt_provenance *provenance, LLVMValueRef pointer);
