/* What LLVM's scalar evolution knows of loops, and what that allows. */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

/* Whether some cycle can be entered at two blocks. */
bool bt_has_irreducible_cycle(LLVMValueRef function);

/* The one block from which every cycle through `head` returns to it, or NULL. */
LLVMBasicBlockRef bt_only_latch(LLVMBasicBlockRef head);

/* Marks the back edge of a loop that is known to be short, and is best left rolled. */
void bt_mark_bounded(LLVMValueRef branch);

/* Marks the back edge of a loop for LLVM to unroll `count` times, or with 1, to leave rolled. */
void bt_request_unroll_count(LLVMValueRef branch, unsigned count);

struct bt_loop_facts {
    LLVMBasicBlockRef header;
    unsigned trip_count;  /* 0 unless it is a constant */
    uint64_t max_work;    /* instructions in one run of it at most; UINT64_MAX if unbounded */
    bool indexes_private; /* it reaches private memory at an address that depends on its iterations
                           */
    unsigned size;        /* instructions, with those of inner loops */
    bool is_innermost;
    bool meets_others; /* it has a barrier, or an operation of a warp */
    bool has_unroll_request;
    void *loop;
};

/* Visits inner loops first. The visitor may call the two functions below, but change no code. */
void bt_visit_loops(LLVMValueRef function, void (*visit)(const struct bt_loop_facts *, void *),
                    void *state);
void bt_request_unrolling(const struct bt_loop_facts *facts);

/* `rest_count` is for the loop that runs the rounds left over, in a second run of LLVM's pass. */
void bt_request_unrolling_by(const struct bt_loop_facts *facts, unsigned count,
                             unsigned rest_count);

/* Gives each inner loop of at most `longest_body` instructions, whose iterations can be counted on
 * entry, a copy that runs instead when they come to at most `max_work` instructions. The copies
 * are marked as bounded, if `marks_copies`. Requires: loops in simplified and closed SSA form. */
void bt_copy_loops_for_short_runs(LLVMValueRef function, unsigned longest_body, uint64_t max_work,
                                  bool marks_copies);

/* Emits into its preheader how many rounds a loop will run, in 64 bits. NULL if that is not known
 * there, or is sure to be below `least`. Requires: a loop in simplified form. */
LLVMValueRef bt_count_rounds(LLVMBasicBlockRef header, unsigned least);

/* Fills an empty function with one round of a loop, whose blocks go from the header to the latch,
 * which alone leaves it. Its first parameters stand for `inputs`: the header's phis, and what the
 * loop takes from outside. Each of `wanted` is replaced with its copy. */
void bt_copy_round(LLVMValueRef function, const LLVMBasicBlockRef *blocks, unsigned block_count,
                   const LLVMValueRef *inputs, unsigned input_count, LLVMValueRef *wanted,
                   unsigned wanted_count);

/* `assertion` is a function that returns only if its first operand is true. This erases the calls
 * where that follows from the ranges of values, or from an earlier call. */
void bt_erase_true_assertions(LLVMValueRef function, LLVMValueRef assertion);

LLVM_C_EXTERN_C_END
