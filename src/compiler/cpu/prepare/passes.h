/* The passes that ready the item function for running in lanes. Each is described at the top of
 * its own file. */
#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"

void bt_narrow_counters(struct bt_kernel *k, LLVMValueRef function);
void bt_privatise_atomics(struct bt_kernel *k);
void bt_split_local_records(struct bt_kernel *k);
void bt_pack_elements(struct bt_kernel *k);
void bt_choose_lanes(struct bt_kernel *k);
void bt_jam_rows(struct bt_kernel *k);
void bt_linearise_ids(struct bt_kernel *k);
void bt_expand_copies(struct bt_kernel *k, LLVMValueRef function);
void bt_blend_small_arrays(struct bt_kernel *k, LLVMValueRef function);
void bt_unroll_rows(struct bt_kernel *k);
void bt_insert_prefetches(struct bt_kernel *k);
void bt_prefetch_lists(struct bt_kernel *k);
void bt_place_private_memory(struct bt_kernel *k);
void bt_tidy_subroutine(struct bt_kernel *k, LLVMValueRef function);
void bt_split_ids_of_regions(struct bt_kernel *k);
void bt_merge_region_accesses(struct bt_kernel *k);
void bt_lower_recursion_guards(struct bt_kernel *k);

/* Some of those, for other functions than the pipeline gives them. */
void bt_place_private_memory_of(struct bt_kernel *k, struct bt_list functions);
void bt_split_id_bits(struct bt_kernel *k, LLVMValueRef function);
void bt_merge_accesses(struct bt_kernel *k, LLVMValueRef function, const struct bt_shapes *shapes);

unsigned bt_max_lanes_for_streams(const struct bt_shapes *shapes);
