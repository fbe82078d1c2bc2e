/* Checks that no two work-items touch the same memory between two barriers, unless both read, both
 * use atomics, or both write the same value. It is for the CPU, where one thread runs a group.
 *
 *   before:  store %x, ptr addrspace(3) %p
 *   after:   check(writer[p], reader[p] and other_reader[p] are nobody or me, ...)
 *            writer[p] = me;  value[p] = hash(%x)
 *            check(value[p] == hash(%x), ...)          no other lane came in between
 *            store %x, ptr addrspace(3) %p
 *
 * The shadow of local memory is ordinary memory, so these are vectorised like the access itself.
 * That of global memory is shared between threads, and is the library's to keep.
 */
#pragma once

#include "compiler/check/access.h"

/* As far as the variant asks. `accesses` are struct bt_checked_access, whose bounds are checked. */
void bt_check_races(struct bt_provenance *provenance, const struct bt_list *accesses);
