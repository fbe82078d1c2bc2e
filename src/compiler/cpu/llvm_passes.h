/* Which of LLVM's own optimisations the CPU's code gets. */
#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"

/* On the item function and the subroutines: before short loops are chosen for unrolling, and after.
 */
void bt_tidy_item(struct bt_kernel *k);
void bt_optimise_item(struct bt_kernel *k);

/* On the finished loops. */
void bt_optimise_loops(struct bt_kernel *k);
