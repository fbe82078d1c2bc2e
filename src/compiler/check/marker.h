/* A check, as it stands in the IR until a target lowers it:
 *
 *     call void @__bt_check(i1 %holds, launch, stop, the words of a struct bt_kernel_fault...)
 *
 * It touches no memory that the kernel can see, but may not return. So LLVM moves no access above
 * it, and it adds no branch for the vectoriser to deal with.
 */
#pragma once

#include "abi/check.h"
#include "compiler/lower/kernel.h"

enum { BT_CHECK_HOLDS, BT_CHECK_LAUNCH, BT_CHECK_STOP, BT_CHECK_FAULT };
enum { BT_FAULT_WORDS = sizeof(struct bt_kernel_fault) / sizeof(uint64_t) };

/* Calls for the CPU's struct bt_checks. Each takes the launch, and then the words of its struct. */
#define BT_FIND_OBJECT "__bt_find_object"
#define BT_NOTE_GLOBAL_ACCESS "__bt_note_global_access"
#define BT_BEGIN_INTERVAL "__bt_begin_interval"

/* Keeps LLVM from assuming that a work-item reads what it has just written: another lane may have
 * written too. */
#define BT_LANES_MEET "__bt_lanes_meet"

/* The text that messages are made of: see struct bt_kernel_fault. Starts as {0}. */
struct bt_notes {
    struct bt_buffer text;
    struct bt_map offsets;
};

/* Returns the note with this text. */
uint64_t bt_note(const struct bt_kernel *k, struct bt_notes *notes, const char *text);
void bt_emit_notes(struct bt_kernel *k, struct bt_notes *notes);

/* The values are 64-bit integers; NULL stands for 0, and for the work-item's own id. */
struct bt_fault_values {
    uint64_t kind, place;
    LLVMValueRef object, id[3], details[BT_FAULT_DETAILS];
};

/* These build at the builder's place, in a function with the item function's first parameters. */
void bt_spell_fault(const struct bt_kernel *k, const struct bt_fault_values *fault,
                    LLVMValueRef words[BT_FAULT_WORDS]);
void bt_build_check(const struct bt_kernel *k, LLVMValueRef holds,
                    const struct bt_fault_values *fault);

/* Calls one of the markers above. */
LLVMValueRef bt_call_checks(const struct bt_kernel *k, const char *name, LLVMTypeRef result,
                            const LLVMValueRef *words, unsigned count);

/* A barrier keeps its place for the pass that finds whether all reach it. 0 if it has none. */
void bt_set_place_of_barrier(LLVMValueRef barrier, uint64_t place);
uint64_t bt_place_of_barrier(LLVMValueRef barrier);

/* Turns each check into a branch to a call of the function that `write_report` fills in. That has
 * the parameters of a check but the first, and must not return. */
void bt_expand_checks(struct bt_kernel *k,
                      void (*write_report)(struct bt_kernel *k, LLVMValueRef function));

/* Stores the parameters of `function` from `first` on, as words. With `is_fault` they start with a
 * struct bt_kernel_fault, which gets its notes. */
void bt_store_words(const struct bt_kernel *k, LLVMValueRef function, unsigned first, bool is_fault,
                    LLVMValueRef address);

static inline LLVMValueRef bt_own_param(const struct bt_kernel *k, unsigned index)
{
    return LLVMGetParam(bt_current_function(k->b), index);
}
