/* Finds the loops in which a work-item may wait for another, and which cannot run in lockstep.
 *
 *   while (atomic_cmpxchg(lock, 0, 1) != 0) {}  ...;  atomic_xchg(lock, 0);
 *
 * The one that gets the lock would wait at the loop's exit for those that wait for the lock.
 * Such a loop has an exit that depends on an atomic or volatile read in it.
 *
 * Requires: bt_canonicalise_flow().
 */
#pragma once

#include "compiler/analysis/flow.h"

/* Returns nodes of `flow`. */
struct bt_list bt_find_spin_loops(const struct bt_flow *flow);
