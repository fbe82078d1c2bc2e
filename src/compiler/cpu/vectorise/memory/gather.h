/* Emits the processor's gathers and scatters.
 *
 *   before:  %x = load i8, ptr (%table + zext %i)
 *   after:   %x = trunc(gather <16 x i32> (%table + %i - %back) >> 8 * %back)
 *
 * Offsets of 32 bits make one instruction of two. Nothing narrower than a word can be gathered, so
 * such a load takes a word that stays within the aligned ones that it touches, and so in its pages.
 */
#pragma once

#include "compiler/cpu/vectorise/memory/move.h"

/* A uniform pointer under getelementptrs, with 0 for each index that varies. */
LLVMValueRef bt_shared_part_of(struct bt_widener *w, LLVMValueRef address);

/* Each lane's address is `base` plus its index times `unit` bytes. */
struct bt_offsets {
    LLVMValueRef base, indices;
    unsigned unit;
};

/* In that unit if possible, and else in bytes. Requires: bt_has_short_offsets(). */
struct bt_offsets bt_offsets_of(struct bt_widener *w, LLVMValueRef inst, unsigned unit);

void bt_move_by_hardware(struct bt_widener *w, const struct bt_move *move);
