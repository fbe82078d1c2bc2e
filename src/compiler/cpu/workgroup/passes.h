/* The passes that make a whole group's code of a work-item's. Each is described at the top of its
 * own file. */
#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"

void bt_mark_yields(struct bt_kernel *k);
void bt_bound_regions(struct bt_kernel *k);
void bt_block_loops(struct bt_kernel *k);
void bt_isolate_staging(struct bt_kernel *k);
void bt_plan_regions(struct bt_kernel *k);
void bt_split_at_barriers(struct bt_kernel *k);
void bt_cut_at_yields(struct bt_kernel *k);
void bt_lower_scalar_calls(struct bt_kernel *k);
void bt_lower_checks(struct bt_kernel *k);
void bt_demote_local_atomics(struct bt_kernel *k);
void bt_make_group_loop(struct bt_kernel *k);
void bt_export_entry(struct bt_kernel *k);
