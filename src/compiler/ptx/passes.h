/* The GPU's own passes. Each is described at the top of its own file. */
#pragma once

#include "compiler/ptx/gpu_kernel.h"

void bt_approximate_division(struct bt_kernel *k);
void bt_state_alignment(struct bt_kernel *k);
void bt_mark_read_only_loads(struct bt_kernel *k);
void bt_widen_loads(struct bt_kernel *k);
void bt_blend_gpu_arrays(struct bt_kernel *k, LLVMValueRef function);
void bt_find_locks(struct bt_kernel *k, LLVMValueRef function);
void bt_separate_lock_holders(struct bt_kernel *k);
void bt_coarsen(struct bt_kernel *k);
void bt_cheapen_conversions(struct bt_kernel *k);
void bt_pool_constants(struct bt_kernel *k);
void bt_make_reductions(struct bt_kernel *k);
void bt_lower_space_tests(struct bt_kernel *k);
void bt_keep_null_pointers(struct bt_kernel *k);
void bt_lower_gpu_primitives(struct bt_kernel *k);
void bt_scope_atomics(struct bt_kernel *k);
void bt_record_prints(struct bt_kernel *k);
void bt_request_polls_in_subroutine(struct bt_kernel *k, LLVMValueRef function);
void bt_make_gpu_entry(struct bt_kernel *k);
void bt_lower_textures(struct bt_kernel *k);
void bt_lower_stack_guards(struct bt_kernel *k);
void bt_lower_gpu_checks(struct bt_kernel *k);
void bt_insert_gpu_polls(struct bt_kernel *k);
void bt_allow_overlap(struct bt_kernel *k);

/* For the function at whose start the builder stands. `polls_now` is a bit. */
void bt_request_gpu_polls(struct bt_kernel *k, LLVMValueRef ticket, LLVMValueRef signals,
                          LLVMValueRef polls_now);

/* The entry function's, which must not be copied. */
LLVMValueRef bt_entry_poll_request(const struct bt_kernel *k);

/* A part of inserting polls. The long loops keep their heads. */
void bt_unroll_tight_loops(struct bt_kernel *k, LLVMValueRef function);
