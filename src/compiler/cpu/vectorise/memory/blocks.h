/* A load whose stride breaks at a border still finds its elements close together. Each register's
 * lanes take theirs from two aligned blocks of memory: the first lane's and the last one's.
 *
 *   before:  x = in[clamp(i - 2, 0, n - 1)];                                   a gather
 *   after:   x = permute(block of lane 0, block of lane 15, places in those);  if all lie there
 */
#pragma once

#include "compiler/cpu/vectorise/memory/move.h"

struct bt_blocks {
    LLVMValueRef base;   /* a pointer */
    LLVMValueRef starts; /* of each lane's block, in bytes from that */
    LLVMValueRef places; /* of each lane's element in the two blocks */
    LLVMValueRef suffice;
};

/* False if a gather would do as well. */
bool bt_find_blocks(struct bt_widener *w, const struct bt_move *move, struct bt_blocks *blocks);

/* Requires: that they suffice. */
void bt_load_from_blocks(struct bt_widener *w, const struct bt_move *move,
                         const struct bt_blocks *blocks);
