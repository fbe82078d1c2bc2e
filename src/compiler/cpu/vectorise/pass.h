/* The pass that replaces each region, and all that it calls, with a vector form. */
#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"

/* Requires: bt_canonicalise_flow() on the regions. */
void bt_vectorise_regions(struct bt_kernel *k);

/* For a kernel without lanes: see rounds.c. */
void bt_vectorise_own_loops(struct bt_kernel *k);
