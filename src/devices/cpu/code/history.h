/* What earlier runs of a program found out about a specialised variant, so that this one starts on
 * it. The cache holds either its code, or a note that a process ended while it was waiting for
 * that.
 */
#pragma once

#include "devices/code/variant.h"

/* Only the first call looks. */
bool bt_was_hot(struct bt_code_variant *specialised);

/* Leaves the note. */
void bt_note_hot(struct bt_code_variant *specialised);

/* Removes the note. After a failure, launches no longer wait for the variant. */
void bt_note_generated(struct bt_code_variant *variant, bool succeeded);
